"""The lower part of the Summary: what the workbook holds, and what its figures rest on."""

from collections.abc import Sequence

from sheetgain.analysis.grouping import Grouped
from sheetgain.analysis.result import Result
from sheetgain.options import flag
from sheetgain.reading.dataset import Column
from sheetgain.reading.numbers import show_number
from sheetgain.version import __version__
from sheetgain.wording import brief, catalogue, listed, say
from sheetgain.workbook.grid import Cell, Sheet
from sheetgain.workbook.record import FORMAT

MOST_NOTES = 200


def write_provenance(sheet: Sheet, result: Result, notes: Sequence[str], last: int) -> None:
    """Text runs from the second column to `last`."""
    _contents(sheet, last)
    for title, facts in (("source", _source(result)), ("conventions", _conventions(result))):
        sheet.heading(say(f"summary.{title}"))
        for name, text in facts:
            sheet.put(0, name, "name")
            sheet.merged(1, last, text)
            sheet.row += 1
    if notes:
        sheet.heading(say("summary.notes"))
    for note in [
        *notes[:MOST_NOTES],
        *[say("summary.more_notes", count=len(notes) - MOST_NOTES)] * (len(notes) > MOST_NOTES),
    ]:
        sheet.merged(0, last, f"• {note}")
        sheet.row += 1
    sheet.heading(say("summary.key"))
    for look in ("input", "cell", "python"):
        sheet.put(0, say(f"key.{look}"), look)
        sheet.merged(1, last, say(f"key.{look}_means"))
        sheet.row += 1
    sheet.put(0, "✓  ≠  ✗", "verdict")
    sheet.merged(1, last, say("key.verdicts"))
    sheet.row += 2
    sheet.line(say("summary.version", version=__version__, format=FORMAT))


def _contents(sheet: Sheet, last: int) -> None:
    sheet.heading(say("summary.contents"))
    for key in (key.removeprefix("sheet.") for key in catalogue("en") if key.startswith("sheet.")):
        if key in sheet.book.sheets and key != "summary":
            other = sheet.book.sheets[key].name
            sheet.link(0, other, Cell(other, 0, 0))
            sheet.merged(1, last, say(f"contents.{key}"))
            sheet.row += 1


def _source(result: Result) -> list[tuple[str, str]]:
    dataset = result.dataset
    origin = dataset.origin
    kinds: dict[str, list[str]] = {}
    for feature in result.splitter.features:
        kinds.setdefault(_kind(feature), []).append(feature.name)
    facts = [("source.file", origin.name), ("source.sheet", origin.sheet), ("source.range", origin.range)]
    facts += [("source.sha256", origin.sha256), ("block.rows", show_number(dataset.size))]
    facts += [("word.class", f"{brief(dataset.target.name)}: {listed(dataset.target.labels)}")]
    facts += [(f"kind.{kind}", listed(names, 100)) for kind, names in kinds.items()]
    facts += [("source.weight", dataset.weight.name if dataset.weight else "")]
    return [(say(key), text) for key, text in facts if text]


def _kind(feature: Column) -> str:
    if isinstance(feature, Grouped) and feature.edges:
        return "binned"
    return "categorical" if feature.numbers is None else "date" if feature.date_format else "numeric"


def _conventions(result: Result) -> list[tuple[str, str]]:
    options, features = result.options, result.splitter.features
    facts = [("method", f"{options.method}: {say(f'method.{options.method}')}"), ("ties", say("convention.ties_are"))]
    if not options.gini:
        facts.append(("logs", say("convention.logs_are")))
    if any(feature.numbers is not None for feature in features):
        facts.append(("cuts", say("convention.cuts_by_gini" if options.gini else "convention.cuts_by_gain")))
    if any(feature.has_missing for feature in features):
        facts.append(("missing", say(f"convention.missing_{options.missing}")))
    if options.smoothing is not None:
        facts.append(("smoothing", say("convention.smoothing_is")))
    if options.tree:
        names = ("max_depth", "min_samples_split", "min_samples_leaf", "min_gain")
        limits = [f"{flag(name)} {value:g}" for name in names if (value := getattr(options, name)) is not None]
        facts.append(("growth", " ".join([say("convention.growth_is"), *limits])))
    return [(say(f"convention.{key}"), text) for key, text in facts]
