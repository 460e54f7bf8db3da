"""Progress and notes on standard error, and findings on standard output."""

import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import click

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(sentences: Iterable[str], *, err: bool = False, prefix: str = "") -> None:
    """Print each sentence, wrapped for a terminal. Names from files cannot steer the terminal."""
    is_terminal = (sys.stderr if err else sys.stdout).isatty()
    width = min(shutil.get_terminal_size().columns, 100)
    for sentence in sentences:
        line = prefix + _CONTROL.sub("?", sentence)
        if is_terminal:
            line = textwrap.fill(
                line, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
            )
        click.echo(line, err=err)


@contextmanager
def progress_bars(quiet: bool | None) -> Iterator[Callable[[str, int, int], None] | None]:
    """A callback that draws a bar for each step, or None in a pipe or when quiet."""
    if quiet or not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn(finished_text="✓"),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        waiting = bars.add_task("Starting (the first run compiles the solvers)", total=None)
        steps: dict[str, progress.TaskID] = {}

        def update(step: str, done: int, total: int) -> None:
            if step not in steps:
                bars.update(waiting, visible=False)
                steps[step] = bars.add_task(step)
            bars.update(steps[step], completed=done, total=total)

        yield update
