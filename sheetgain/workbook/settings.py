"""The cells at the top of the working that formulas refer to: log base, tolerance, weights and edges."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sheetgain.analysis.grouping import Grouped
from sheetgain.analysis.result import Result
from sheetgain.measures import TOLERANCE
from sheetgain.options import BASES
from sheetgain.reading.dataset import Column
from sheetgain.wording import brief, say
from sheetgain.workbook.grid import Cell, Sheet, quoted, span
from sheetgain.workbook.ledger import EDITED, REBUILD, Ledger
from sheetgain.workbook.looks import DECIMALS

POSITIVE = {"validate": "decimal", "criteria": ">", "value": 0}
NOT_NEGATIVE = {"validate": "decimal", "criteria": ">=", "value": 0}


@dataclass
class Settings:
    options: dict[str, Cell] = field(default_factory=dict)  # by the option's name
    class_weights: list[Cell] = field(default_factory=list)
    edges: dict[str, list[Cell]] = field(default_factory=dict)  # by feature


def by_base(bits: str, dits: str, nats: str, other: str) -> str:
    bits, dits, nats, other = map(quoted, (bits, dits, nats, other))
    return f"IF(LogBase=2,{bits},IF(LogBase=10,{dits},IF(ABS(LogBase-EXP(1))<0.00001,{nats},{other})))"


def unit() -> str:
    return by_base(say("unit.2"), say("unit.10"), say("unit.e"), "")


def write_basics(sheet: Sheet, base: float) -> Cell:
    """The log base and the tolerance, which every workbook has. Returns the base."""
    names = sheet.book.names
    sheet.put(0, say("setting.base"), "label")
    names["LogBase"] = sheet.put(1, base, "input", "" if base.is_integer() else DECIMALS)
    sheet.validations.append((span([names["LogBase"]]), POSITIVE | {"value": 1}))
    names["LogName"] = sheet.formula(2, by_base("log₂", "log₁₀", "ln", "log"), "helper aside")
    sheet.formula(3, unit(), "helper aside")
    sheet.row += 1
    sheet.put(0, say("setting.tolerance"), "label aside")
    names["Tolerance"] = sheet.put(1, TOLERANCE, "input aside", "0E+00")
    sheet.row += 1
    return names["LogBase"]


def write_settings(
    sheet: Sheet, ledger: Ledger, result: Result, features: Sequence[Column], *, counts_follow: bool
) -> Settings:
    """`counts_follow` tells whether formulas count the data, and so follow a change of the edges."""
    options = result.options
    settings = Settings({"base": write_basics(sheet, BASES[options.base])})
    # A looser tolerance would hide failed checks.
    ledger.watch(EDITED, say("setting.tolerance"), "Tolerance", TOLERANCE)

    def line(title: str, values: Sequence[float], watched: int | None, number: str = "") -> list[Cell]:
        sheet.put(0, title, "label")
        cells = [sheet.put(c, value, "input", number) for c, value in enumerate(values, 1)]
        for cell, value in zip(cells, values, strict=True) if watched else ():
            ledger.watch(watched or EDITED, title, f"{cell:$}", value, abs(value) * 1e-14)
        sheet.row += 1
        return cells

    # A change in the last three outdates nothing that Python worked out.
    watched = {"smoothing": EDITED, "min_samples_leaf": REBUILD, "top": None, "threshold": None, "max_fall": None}
    for name, state in watched.items():
        value = getattr(options, name)
        if name == "threshold" and options.selects:
            value = value or 0.0
        if value is not None and (name != "max_fall" or result.segments):
            [settings.options[name]] = cells = line(say(f"setting.{name}"), [value], state)
            sheet.validations.append((span(cells), NOT_NEGATIVE))
    if options.smoothing is not None:
        sheet.book.names["Smoothing"] = settings.options["smoothing"]
    if options.class_weight:
        sheet.headers([say("word.class"), *result.dataset.target.labels])
        weights = result.splitter.class_weights.tolist()
        settings.class_weights = line(say("setting.class_weight"), weights, EDITED, DECIMALS)
        sheet.validations.append((span(settings.class_weights), POSITIVE))
    for feature in features:
        if isinstance(feature, Grouped) and feature.edges:
            title = say("setting.edges", column=brief(feature.name))
            state = EDITED if counts_follow and not options.tree else REBUILD  # paths are named after the edges
            settings.edges[feature.name] = line(title, feature.edges, state, feature.source.date_format)
    return settings
