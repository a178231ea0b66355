"""Every sentence that a user reads, from one catalogue per language."""

import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "zh")

_language = ContextVar("language", default="en")


@cache
def catalogue(lang: str) -> dict[str, str]:
    """A language's entries, keyed `section.name`."""
    sections = tomllib.loads(Path(__file__).with_name(f"{lang}.toml").read_text(encoding="utf-8"))
    return {f"{section}.{name}": text for section, entries in sections.items() for name, text in entries.items()}


@contextmanager
def language(lang: str) -> Iterator[None]:
    """Make `say` speak `lang` inside the block."""
    token = _language.set(lang)
    try:
        yield
    finally:
        _language.reset(token)


def say(key: str, /, **values: object) -> str:
    return catalogue(_language.get())[key].format(**values)


def translations(key: str) -> list[str]:
    """An entry in every language, to recognise a workbook whatever it was written in."""
    return [catalogue(lang)[key] for lang in LANGUAGES]


def brief(text: object, most: int = 40) -> str:
    """A user's text, short enough to stand in a sentence."""
    text = str(text)
    return text if len(text) <= most else text[: most - 1] + "…"


def listed(items: Iterable[object], most: int = 10, total: int | None = None) -> str:
    """`a, b, c and 4 more`. Give `total` when `items` are only the first few."""
    items = list(items)
    text = say("word.comma").join(brief(item, 60) for item in items[:most])
    more = (total or len(items)) - len(items[:most])
    return say("word.and_more", items=text, more=more) if more else text
