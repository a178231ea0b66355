"""Arrays in a temporary file, for rows that would fill the memory."""

import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from sheetgain.errors import InputError
from sheetgain.measures import Array
from sheetgain.wording import say


class Scratch:
    """A file that no one else can open, and that goes when its last array does, or the process."""

    def __init__(self) -> None:
        with _explained():
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, _close, self._file)
        self._lock = threading.Lock()
        self._end = 0

    def empty(self, length: int, dtype: np.dtype[Any]) -> "OnDisk":
        start, self._end = self._end, self._end + length * dtype.itemsize
        return OnDisk(self, start, length, dtype)

    @contextmanager
    def at(self, offset: int) -> Iterator[IO[bytes]]:
        with self._lock, _explained():
            self._file.seek(offset)
            yield self._file


@dataclass(frozen=True)
class OnDisk:
    """Read and written by slices. It is not mapped, since pages once touched would stay in the process's memory."""

    scratch: Scratch
    offset: int
    length: int
    dtype: np.dtype[Any]

    def __getitem__(self, piece: slice) -> Array:
        start, stop, _ = piece.indices(self.length)
        with self.scratch.at(self.offset + start * self.dtype.itemsize) as file:
            return np.frombuffer(file.read((stop - start) * self.dtype.itemsize), self.dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        """An open file cannot be pickled or copied, so an analysis that is takes its rows along."""
        return np.array, (self[:],)

    def __setitem__(self, piece: slice, values: Array) -> None:
        with self.scratch.at(self.offset + piece.indices(self.length)[0] * self.dtype.itemsize) as file:
            file.write(np.ascontiguousarray(values, self.dtype).data)
            file.flush()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(say("error.scratch", detail=error.strerror or error)) from None


def _close(file: IO[bytes]) -> None:
    with suppress(OSError):  # a full disk has been reported already, and closing would try the write again
        file.close()
