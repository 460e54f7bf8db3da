"""The `sparsecoda` process."""

import gc

from sparsecoda.cli import main


def run() -> None:
    # The libraries leave a great many lasting objects. Scanning them for cycles as they are
    # imported, and again at exit, would take a fifth of a small run.
    gc.set_threshold(100_000)
    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
