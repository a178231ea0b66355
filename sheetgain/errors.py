"""The exceptions that sheetgain raises on purpose."""


class SheetgainError(Exception):
    """The root of sheetgain's exceptions. The message is one line, meant for the user."""


class InputError(SheetgainError, ValueError):
    """A file or an option cannot be used. The message says what to do."""


class DisagreementError(SheetgainError):
    """The formulas and Python gave different figures, so nothing was written."""
