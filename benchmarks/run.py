"""Time sparsecoda beside its peers, and print the results as Markdown.

    python benchmarks/run.py [SUITE...] [--only WORKLOAD...]

Each peer is installed on first use, in an environment of its own under benchmarks/.peers. Data come
from ../shared, or from the folder in SPARSECODA_TEST_DATA. Progress goes to standard error.

To add a suite, write suites/NAME.py with `run(only)`, which returns its Markdown, and list it here.
"""

import argparse
from importlib import import_module

from harness.report import describe_machine

SUITES = ["glasso", "latent", "regression", "trac", "floor", "commands", "features"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}")
    parser.add_argument(
        "--only", nargs="+", default=[], metavar="WORKLOAD", help="how their names begin"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"no suite named {', '.join(unknown)}; choose from {', '.join(SUITES)}")
    print(describe_machine(), flush=True)
    for name in arguments.suites or SUITES:
        print("\n" + import_module(f"suites.{name}").run(arguments.only), flush=True)


if __name__ == "__main__":
    main()
