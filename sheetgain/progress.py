"""How long jobs say how far they are, without knowing who listens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from sheetgain.wording import say

listener: ContextVar[Callable[[str, float], None] | None] = ContextVar("listener", default=None)


def report(stage: str, share: float) -> None:
    """`stage` is a key of the catalogue, and `share` runs from 0 to 1."""
    if listen := listener.get():
        listen(say(stage), share)


@contextmanager
def quiet() -> Iterator[None]:
    """For the parts of a job that reports as a whole."""
    token = listener.set(None)
    try:
        yield
    finally:
        listener.reset(token)
