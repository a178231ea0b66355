"""Every option of an analysis, defined once for the library and the command line."""

import math
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Self

from sheetgain.errors import InputError
from sheetgain.text import clean, pick
from sheetgain.wording import LANGUAGES, language, say

BASES = {"2": 2.0, "e": math.e, "10": 10.0}

MAIN, READING, MEASURES, TREE, SCREENING = "Options", "Reading the file", "Measures", "Tree", "Screening features"


def _option(group: str, kind: type, help: str, default: Any = None, **rules: Any) -> Any:
    """`rules`: the `choices` or the `least` and `most` value allowed, the option it `needs`, its `metavar`."""
    default = {bool: False, list: ()}.get(kind, default)
    return field(default=default, metadata={"group": group, "kind": kind, "help": help, **rules})


@dataclass(frozen=True, kw_only=True)
class Options:
    # fmt: off
    target: str | None = _option(MAIN, str, "The class column. Default: the last.", metavar="COLUMN")
    method: str = _option(MAIN, str, "How a split is chosen. Default: id3, the highest gain.", "id3",
                          choices=("id3", "ratio", "c45", "gini", "cart"))
    tree: bool = _option(MAIN, bool, "Work the whole decision tree.")
    answers: bool = _option(MAIN, bool, "Add a column for your own figures, with live verdicts.")
    lang: str = _option(MAIN, str, "English or Simplified Chinese. Default: en.", "en", choices=LANGUAGES)

    sheet: str | None = _option(READING, str, "The sheet to read, by name or number.", metavar="NAME")
    range: str | None = _option(READING, str, "The cells to read, header first, or a Table's name.", metavar="A1:F15")
    features: tuple[str, ...] = _option(READING, list, "Use only these columns.", metavar="A,B")
    ignore: tuple[str, ...] = _option(READING, list, "Leave these columns out.", metavar="A,B")
    categorical: tuple[str, ...] = _option(READING, list, "Treat these columns as labels, not numbers.", metavar="A,B")
    counts: bool = _option(READING, bool, "The file holds counts: feature, value, then a column per class.")
    missing_values: tuple[str, ...] = _option(READING, list, "What means missing, besides a blank.", metavar="A,B")
    case_sensitive: bool = _option(READING, bool, "Keep labels that differ only in case apart.")
    decimal: str | None = _option(READING, str, "The decimal mark of numbers in text.", choices=("point", "comma"))
    date_order: str | None = _option(READING, str, "How to read 01/02/2024.", choices=("dmy", "mdy"))
    encoding: str | None = _option(READING, str, "A text file's encoding, such as big5.", metavar="NAME")

    missing: str = _option(MEASURES, str, "The rule for missing values. Default: scale.", "scale",
                           choices=("scale", "category", "drop"))
    base: str = _option(MEASURES, str, "Bits, nats or dits. Default: 2.", "2", choices=tuple(BASES))
    bins: tuple[str, ...] = _option(MEASURES, list, "Bin numbers instead of cutting them: width:4, frequency:4 or "
                                    "edges such as 70,80. For one column, put its name and = in front.", metavar="RULE")
    weight: str | None = _option(MEASURES, str, "A column of frequencies or sample weights.", metavar="COLUMN")
    class_weight: tuple[str, ...] = _option(MEASURES, list, "balanced, or weights such as Yes=1,No=3.", metavar="RULE")

    max_depth: int | None = _option(TREE, int, "Split at most this many times along a path.", least=1, needs="tree")
    min_samples_split: float | None = _option(TREE, float, "Split only nodes with this many rows.", least=0,
                                              needs="tree")
    min_samples_leaf: float | None = _option(TREE, float, "Leave this many rows in every branch that has any.",
                                             least=0, needs="tree")
    min_gain: float | None = _option(TREE, float, "Stop where the best gain is not above this.", least=0, needs="tree")
    working_depth: int | None = _option(TREE, int, "Keep the whole tree, but show the working of its top levels only.",
                                        least=1, needs="tree")

    top: int | None = _option(SCREENING, int, "Keep this many of the best features.", least=1)
    threshold: float | None = _option(SCREENING, float, "Keep the features with at least this gain.", least=0)
    chi_square: bool = _option(SCREENING, bool, "Add the chi-square test as a second opinion.")
    min_support: float | None = _option(SCREENING, float, "Pool values with fewer rows than this.", least=0)
    smoothing: float | None = _option(SCREENING, float, "Laplace smoothing: add this to each class count.", least=0)
    by: str | None = _option(SCREENING, str, "Repeat the gains per value of this column, or per month.",
                             metavar="COLUMN")
    window: int | None = _option(SCREENING, int, "Slide a window of this many periods.", least=1, needs="by")
    folds: int | None = _option(SCREENING, int, "Repeat the gains in this many random folds.", least=2, most=100)
    max_fall: float = _option(SCREENING, float, "Flag a gain that falls by more than this share. Default: 0.5.", 0.5,
                              least=0, most=1)
    redundancy: bool = _option(SCREENING, bool, "Map the symmetric uncertainty between the leading features.")
    seed: int = _option(SCREENING, int, "The seed of whatever is drawn at random. Default: 0.", 0, least=0)
    # fmt: on

    @classmethod
    def given(cls, values: Mapping[str, Any]) -> Self:
        """Options from what a caller passed: checked, and in one spelling each. None means the default."""
        rules = {option.name: option.metadata for option in fields(cls)}
        if unknown := values.keys() - rules.keys():
            raise TypeError(f"unknown option {min(unknown)!r}; the options are {', '.join(rules)}")
        with language(_checked("lang", values.get("lang") or "en", rules["lang"])):
            options = cls(**{k: _checked(k, v, rules[k]) for k, v in values.items() if v is not None})
            for name, rule in rules.items():
                if "needs" in rule and getattr(options, name) is not None and not getattr(options, rule["needs"]):
                    raise InputError(say("error.needs", option=flag(name), other=flag(rule["needs"])))
            for name, others in _CONTRADICTIONS.items():
                for other in others:
                    if getattr(options, name) and getattr(options, other):
                        raise InputError(say("error.contradiction", option=flag(name), other=flag(other)))
        return options

    @classmethod
    def needs(cls, name: str) -> str | None:
        """The option without which this one means nothing."""
        return cls.__dataclass_fields__[name].metadata.get("needs")

    @property
    def gini(self) -> bool:
        return self.method in ("gini", "cart")

    @property
    def ratio(self) -> bool:
        return self.method in ("ratio", "c45")

    @property
    def selects(self) -> bool:
        return self.top is not None or self.threshold is not None

    @property
    def needs_rows(self) -> bool:
        """Whether the job looks at features together, which a count table per feature cannot tell."""
        return any(getattr(self, name) for name in _NEED_ROWS)


_NEED_ROWS = ("tree", "by", "folds", "redundancy")
_CONTRADICTIONS = {"counts": (*_NEED_ROWS, "weight"), "by": ("folds",)}


def speaking(lang: str | None) -> AbstractContextManager[None]:
    """Make `say` speak a language that a caller gave, once it is checked. None means the default."""
    return language(Options.given({"lang": lang}).lang)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _checked(name: str, value: Any, rule: Mapping[str, Any]) -> Any:
    kind = rule["kind"]
    if "choices" in rule:
        spelt = next((text for text, base in BASES.items() if value == base), str(value))
        try:
            return rule["choices"][pick(spelt, rule["choices"], "word.value")]
        except InputError as error:
            raise InputError(f"{flag(name)}: {error}") from None
    if kind is list:
        if isinstance(value, Mapping):
            return tuple(f"{key}={_joined(item)}" for key, item in value.items())
        return (str(value),) if isinstance(value, str | Real) else tuple(map(str, value))
    if kind in (int, float):
        least, most = rule["least"], rule.get("most", 10**15)
        if not isinstance(value, Integral if kind is int else Real) or not least <= float(value) <= most:
            key = "error.between" if "most" in rule else "error.at_least"
            raise InputError(say(key, option=flag(name), value=clean(str(value)), least=least, most=most))
    if kind is bool and value not in (True, False):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return kind(value)


def _joined(value: Any) -> str:
    return str(value) if isinstance(value, str | Real) else ",".join(map(str, value))
