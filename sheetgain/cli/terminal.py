"""Printing. Results go to standard output and all else to standard error; users' text is never markup."""

import json
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from rich.cells import cell_len

from sheetgain import progress

# Seconds before a job counts as long.
PATIENCE = 2.0
_bar = ExitStack()


def out(*lines: str) -> None:
    _bar.close()
    print(*lines, sep="\n")


def notes(lines: Iterable[str]) -> None:
    _bar.close()
    for line in lines:
        print(line, file=sys.stderr)


def as_json(value: Any) -> None:
    out(json.dumps(value, ensure_ascii=(sys.stdout.encoding or "").lower() != "utf-8", allow_nan=False))


def table(rows: list[list[str]], left: Iterable[int]) -> None:
    """The first row is the header. Columns are set right, but for those in `left`."""
    left = set(left)
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in [rows[0], ["-" * width for width in widths], *rows[1:]]:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        out(
            "  ".join(
                cell + gap if c in left else gap + cell for c, (cell, gap) in enumerate(zip(row, gaps, strict=True))
            ).rstrip()
        )


@contextmanager
def progress_shown() -> Iterator[None]:
    """A bar on a terminal, and a line for each stage elsewhere."""
    start = time.monotonic()
    bar: Any = None
    stages = set()

    def listen(stage: str, share: float) -> None:
        nonlocal bar
        if time.monotonic() - start < PATIENCE:
            return
        if not sys.stderr.isatty():
            if stage not in stages:
                print(f"{stage}…", file=sys.stderr)
            stages.add(stage)
            return
        if bar is None:
            from rich.console import Console
            from rich.progress import Progress

            bar = _bar.enter_context(Progress(console=Console(stderr=True), transient=True))
            bar.add_task(stage, total=1)
        bar.update(bar.task_ids[0], description=stage, completed=share)

    token = progress.listener.set(listen)
    with _bar:
        try:
            yield
        finally:
            progress.listener.reset(token)
