"""The command line: a thin layer over the public functions."""

import io
import sys


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a console that cannot show a character must not lose the run
            stream.reconfigure(errors="backslashreplace")
    from sheetgain.cli.commands import app

    app(prog_name="sheetgain")
