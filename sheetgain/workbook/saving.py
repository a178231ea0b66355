"""Writing a file so that nothing is lost."""

import os
import uuid
from collections.abc import Iterable
from pathlib import Path

from sheetgain.errors import InputError
from sheetgain.text import clean
from sheetgain.wording import say
from sheetgain.workbook.packing import is_untouched


def check_output(path: Path, inputs: Iterable[Path], *, force: bool) -> None:
    """Refuse an output that is an input, is open, or holds anything but an untouched workbook of ours."""
    name = clean(str(path))
    try:
        exists = path.exists()
    except OSError as error:
        raise InputError(say("error.cannot_write", file=name, detail=error.strerror)) from None
    if exists and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(say("error.over_input", file=name))
    if path.suffix.lower() != ".xlsx" or path.is_dir():
        raise InputError(say("error.not_xlsx", file=name))
    if not path.parent.is_dir():
        raise InputError(say("error.no_folder", folder=clean(str(path.parent))))
    # Excel and LibreOffice leave these beside an open file. Only Windows would stop us replacing it.
    locks = (f"~${path.name}", f".~lock.{path.name}#")
    if exists and any(os.path.lexists(path.with_name(lock)) for lock in locks):
        raise InputError(say("error.open_elsewhere", file=name))
    if exists and not force and not is_untouched(path):
        raise InputError(say("error.exists", file=name))


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(say("error.cannot_write", file=clean(str(folder)), detail=error.strerror)) from None


def save(data: bytes, path: Path) -> None:
    """Write beside the path and then rename, so that a failure leaves what was there."""
    name, target = clean(str(path)), path.resolve()
    temporary = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open("xb") as file:
            if target.exists():
                temporary.chmod(target.stat().st_mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        try:
            temporary.replace(target)
        except PermissionError:
            raise InputError(say("error.open_elsewhere", file=name)) from None
    except OSError as error:
        raise InputError(say("error.cannot_write", file=name, detail=error.strerror)) from None
    finally:
        temporary.unlink(missing_ok=True)
