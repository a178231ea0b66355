"""When two pieces of a user's text mean the same thing."""

import difflib
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from sheetgain.errors import InputError
from sheetgain.wording import brief, listed, say, translations

# Characters that show nothing, or that steer a terminal or the direction of writing.
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e"
    "\u2060\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
# Chinese is written without spaces, but people pad short labels with them.
_GAP_IN_A_WORD = re.compile("(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])")
# Full-width forms, and the punctuation that word processors swap in.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("‘’“”‐‑–—−", "''\"\"-----")


@lru_cache(4096)
def clean(text: str) -> str:
    """Text as it is shown: composed, on one line, with single spaces."""
    text = _INVISIBLE.sub("", text)
    if "_x" in text:  # xlsx spells a line break _x000D_, and exports leave that in. No other such escape may stay.
        text = re.sub("_x(?=[0-9A-Fa-f]{4}_)", "_X", re.sub("_x000[9ADad]_", " ", text))
    return " ".join(unicodedata.normalize("NFC", text).split())


@lru_cache(4096)
def narrow(text: str) -> str:
    """Clean text in its plainest characters. Case is kept."""
    return _GAP_IN_A_WORD.sub("", clean(text).translate(_NARROW))


@lru_cache(4096)
def fold(name: str) -> str:
    """A name regardless of case and spacing."""
    return narrow(name).casefold().replace(" ", "").replace("_", "")


def find(name: str, names: Sequence[str]) -> int | None:
    """Where `name` is among `names`, by the strictest reading that finds it."""
    if name in names:
        return names.index(name)
    for form in (narrow, fold):
        forms = [form(other) for other in names]
        if forms.count(form(name)) == 1:
            return forms.index(form(name))
    return None


def pick(name: str, names: Sequence[str], what: str) -> int:
    """`find`, or an error that suggests the nearest name. `what` is the catalogue's key for the kind of name."""
    found = find(name, names)
    if found is not None:
        return found
    folded = {fold(other): other for other in names}
    close = difflib.get_close_matches(fold(name), folded, n=1, cutoff=0.5)
    hint = say("error.did_you_mean", name=brief(folded[close[0]])) if close else ""
    raise InputError(say("error.unknown", what=say(what), name=brief(clean(name)), hint=hint, names=listed(names)))


def is_called(text: str, key: str) -> bool:
    """Whether it is one of the names that a catalogue entry lists, in any language."""
    return any(fold(text) == fold(name) for entry in translations(key) for name in entry.split(", "))


def split_list(text: str) -> list[str]:
    return [part.strip() for part in re.split("[,，、]", text) if part.strip()]


def pick_all(given: Sequence[str], names: Sequence[str], what: str) -> list[int]:
    """`pick` for comma-separated names. A name that itself holds a comma is tried whole first."""
    parts = [part for item in given for part in ([item] if find(item, names) is not None else split_list(item))]
    return list(dict.fromkeys(pick(part, names, what) for part in parts))
