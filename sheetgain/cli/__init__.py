"""The command line: a thin layer over the public functions."""

import atexit
import gc
import io
import sys


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a console that cannot show a character must not lose the run
            stream.reconfigure(errors="backslashreplace")
    gc.set_threshold(100_000)  # a layout is very many small tuples, which the collector would scan again and again
    atexit.register(gc.freeze)  # nor need it sweep them all on the way out
    from sheetgain.cli.commands import app

    app(prog_name="sheetgain")
