"""Entropy and information gain as live Excel formulas, each beside a Python check.

>>> import sheetgain
>>> round(sheetgain.information_gain(["a", "a", "b", "b"], ["Y", "Y", "Y", "N"]), 4)
0.3113
"""

from importlib import import_module
from typing import TYPE_CHECKING

from sheetgain.errors import DisagreementError, InputError, SheetgainError
from sheetgain.version import __version__

if TYPE_CHECKING:
    from sheetgain.api.analysis import Analysis, analyze
    from sheetgain.api.plain import conditional_entropy, entropy, information_gain
    from sheetgain.api.teach import exercise, grade, template
    from sheetgain.api.verify import Check, audit, check

__all__ = [
    "Analysis",
    "Check",
    "DisagreementError",
    "InputError",
    "SheetgainError",
    "__version__",
    "analyze",
    "audit",
    "check",
    "conditional_entropy",
    "entropy",
    "exercise",
    "grade",
    "information_gain",
    "template",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import on first use, so that `--help` does not wait for NumPy."""
        for home in ("plain", "analysis", "verify", "teach") if name in __all__ else ():
            if found := getattr(import_module(f"sheetgain.api.{home}"), name, None):
                return found
        raise AttributeError(f"module 'sheetgain' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
