"""`check` and `audit`."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from html import escape
from pathlib import Path
from typing import Any

from sheetgain.analysis.result import analyse
from sheetgain.api import display
from sheetgain.api.analysis import Output, paths_among, write_workbook
from sheetgain.checking.audit import findings
from sheetgain.checking.claims import Claim, answers_in, parse_claim, read_claims
from sheetgain.checking.report import Report
from sheetgain.checking.verdicts import Judged
from sheetgain.errors import InputError
from sheetgain.options import speaking
from sheetgain.reading.sources import FilePath, Source
from sheetgain.wording import brief, language, say
from sheetgain.workbook.loading import load
from sheetgain.workbook.returned import Returned


def check(
    source: Source, claims: "Source | None" = None, *, claim: str | Iterable[str] = (), **options: Any
) -> "Check":
    """Judge a hand calculation, and name the cause of each wrong figure.

    `claims` is a table of them, and `claim` one or more like `"gain(Outlook)=0.246"`. With neither,
    `source` is a workbook built with `answers`, filled in. `options` are those of `analyze`.
    """
    with speaking(options.get("lang")):
        typed = [parse_claim(text) for text in ([claim] if isinstance(claim, str) else claim)]
        listed: list[Claim] = [*(read_claims(claims) if claims is not None else ()), *typed]
        if claims is None and not typed:
            filled = Returned.find(source)
            if not filled or "figures" not in filled.record:
                raise InputError(say("error.no_claims"))
            listed = answers_in(filled)
    below_the_root = any(claim.node for claim in listed)
    dataset, settings = load(source, options, keep_rows=below_the_root, wanted={claim.feature for claim in listed})
    with language(settings.lang):
        return Check(Report.on(analyse(dataset, settings), listed), paths_among(source, claims))


class Check:
    """The verdicts on a set of claims."""

    def __init__(self, report: Report, inputs: list[Path]) -> None:
        self._report, self._inputs = report, inputs
        self._lang = report.result.options.lang

    @property
    def passed(self) -> bool:
        return all(claim.passes for claim in self._report.claims)

    @property
    def claims(self) -> list[dict[str, Any]]:
        """In the order given, each with its `verdict`, `exact` value, `causes` and `explanation`."""
        with language(self._lang):
            return [_as_dict(claim) for claim in self._report.claims]

    @property
    def first_wrong(self) -> int | None:
        """The place among `claims` of the earliest wrong step of the calculation."""
        first = self._report.first_wrong
        return next((i for i, claim in enumerate(self._report.claims) if claim is first), None)

    @property
    def notes(self) -> list[str]:
        return list(self._report.result.notes)

    def to_excel(self, output: Output, *, force: bool = False) -> None:
        """Write the live working with the claims beside it."""
        with language(self._lang):
            write_workbook(self._report.layout, output, self._inputs, force=force)

    def _table(self) -> list[list[str]]:
        with language(self._lang):
            header = [say(f"check.{key}") for key in ("step", "claimed", "exact", "verdict")]
            return [header] + [
                [str(c.subject), brief(c.text), brief(c.subject.shown(c.subject.exact)), say(f"verdict.{c.verdict}")]
                for c in self._report.claims
            ]

    def _explanations(self) -> list[str]:
        """The first wrong step and its explanation, then those of the other wrong ones."""
        with language(self._lang):
            first = self._report.first_wrong
            others = [c for c in self._report.claims if c is not first and (c.verdict == "wrong" or c.impossible)]
            return [f"{self._report.headline}\n{first.explanation if first else ''}".strip()] + [
                f"{claim.subject}: {claim.explanation}" for claim in others
            ]

    def _repr_html_(self) -> str:
        first, *others = (f"<p>{escape(text)}</p>" for text in self._explanations())
        return display.in_notebook(first + display.html_table(self._table()) + "".join(others))

    def __repr__(self) -> str:
        return "\n".join(self._explanations())


def _as_dict(claim: Judged) -> dict[str, Any]:
    subject = claim.subject
    node, feature, branch, quantity, label = subject.figure
    exact = (
        None if math.isnan(subject.exact) else subject.shown(subject.exact) if quantity == "winner" else subject.exact
    )
    return {
        "node": list(node),
        "feature": feature,
        "branch": branch,
        "class": label,
        "quantity": quantity,
        "claimed": claim.text,
        "verdict": claim.verdict,
        "exact": exact,
        "causes": list(dict.fromkeys(cause.name for cause in claim.causes)),
        "impossible": bool(claim.impossible),
        "explanation": claim.explanation,
    }


def audit(workbook: FilePath, *, source: "Source | None" = None, lang: str | None = None) -> list[Mapping[str, str]]:
    """Re-verify one of our workbooks. Returns the findings, each with a `kind`, a `cell` and a `message`.

    With `source`, also confirm that the Data sheet matches it.
    """
    with speaking(lang):
        return [asdict(finding) for finding in findings(Returned.open(Path(workbook)), source)]
