"""The formulas that count. Three kinds of input answer the same questions: rows, a table of counts, or bare counts."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from sheetgain.analysis.grouping import Grouped, source_of
from sheetgain.analysis.model import Condition
from sheetgain.analysis.result import Result
from sheetgain.measures import Array
from sheetgain.reading.dataset import MISSING, Column
from sheetgain.reading.table import letter
from sheetgain.wording import brief, say
from sheetgain.workbook.data import DataSheet, TooManyRows
from sheetgain.workbook.fields import Field, Test
from sheetgain.workbook.grid import FORMULA_LENGTH, ROW, Cell, Value
from sheetgain.workbook.ledger import REBUILD, Ledger
from sheetgain.workbook.scopes import Scope, Term, both
from sheetgain.workbook.settings import Settings


class Counter(ABC):
    """Makes count formulas for one workbook."""

    data: DataSheet | None = None
    everything: Scope = (Term(),)

    def __init__(self, result: Result, settings: Settings, ledger: Ledger) -> None:
        self.result, self.settings, self.ledger = result, settings, ledger
        self.fields: dict[Column, Field] = {}

    @abstractmethod
    def table(self, scope: Scope, columns: Sequence[Scope], title: str, python: Array) -> list[str]:
        """A formula for the scope's rows within each of the columns. `title` and `python` describe those counts."""

    @abstractmethod
    def by_class(self, scope: Scope, headers: Sequence[Cell], title: str, python: Array) -> list[str]:
        """The same for each class, before class weights. `headers` hold the classes' labels."""

    def counts(self, scope: Scope, headers: Sequence[Cell], title: str, python: Array) -> list[str]:
        counts = self.by_class(scope, headers, title, python / self.result.splitter.class_weights)
        weights = self.settings.class_weights
        return [f"({count})*{weight:$}" for count, weight in zip(counts, weights, strict=True)] if weights else counts

    def passing(self, condition: Condition, cell: str | None = None) -> Scope:
        """The rows that pass a condition. `cell` holds its label or number."""
        return (Term(),)

    def or_missing(self, scope: Scope, feature: Column, portion: Cell) -> Scope:
        """The scope, and a portion of each row where the feature is missing."""
        [missing] = self.passing(Condition(feature, "=", MISSING))
        return (*scope, missing._replace(factors=(f"{portion:$}",))) if self.data else scope

    def about(self, scope: Scope, feature: Column | None = None) -> Scope:
        """The scope, as far as it tells of a feature. The first one counted tells of the classes."""
        return scope

    def compact(self, scope: Scope, title: str) -> Scope:
        """The same rows in a form short enough to be narrowed further."""
        return scope

    def watch(self, totals: Sequence[Cell]) -> None:
        """Tell the ledger what would make the counts miss a row. `totals` hold the root's rows, then each feature's."""
        return


class _Formulas(Counter):
    """What the two kinds of Data sheet share."""

    data: DataSheet

    def passing(self, condition: Condition, cell: str | None = None) -> Scope:
        feature, operator, code = condition.column, condition.operator, int(condition.value)
        field = self.fields[source_of(feature)]
        if condition.compares:
            return (Term((Test(field.column, f'"{operator}"&{cell}', operator),)),)
        if code == MISSING:
            return (Term((field.blank if operator == "=" else field.known,)),)
        ways: list[tuple[Test, ...]]
        if isinstance(feature, Grouped) and feature.edges:
            edges = self.settings.edges[feature.name]
            ends = [(">", "<=", code - 1), ("<=", ">", code)]
            signs = [(a if operator == "=" else b, edges[i]) for a, b, i in ends if 0 <= i < len(edges)]
            tests = [Test(field.column, f'"{sign}"&{edge:$}') for sign, edge in signs]
            ways = [tuple(tests)] if operator == "=" else [(test,) for test in tests]
        elif isinstance(feature, Grouped) and code == len(feature.common):
            common = feature.cells[:-1]
            pooled = (field.known, *(field.equal(label, None, "<>") for label in common))
            ways = [pooled] if operator == "=" else [(field.equal(label),) for label in common]
        elif operator == "=":
            ways = [(field.equal(feature.cells[code], cell),)]
        else:
            ways = [(field.equal(feature.cells[code], cell, "<>"), field.known)]
        return tuple(Term(tests) for tests in ways + [(field.blank,)] * condition.or_missing)

    def table(self, scope: Scope, columns: Sequence[Scope], title: str, python: Array) -> list[str]:
        return [self._sum(both(scope, column)) for column in columns]

    def _sum(self, scope: Scope, row: str = "") -> str:
        """A formula over the whole Data sheet, or over one `row` of it."""

        def cells(column: int) -> str:
            return f"{letter(column)}{row}" if row else self.data.range(column)

        terms = []
        for tests, factors, weights in scope:
            # LibreOffice stops at the last filled cell of the first range, so a test for blanks must not be first.
            ordered = sorted(tests, key=lambda test: test.criterion == '""')
            criteria = ",".join(f"{cells(test.column)},{test.criterion}" for test in ordered)
            count = f"COUNTIFS({criteria})" if weights is None else f"SUMIFS({cells(weights)},{criteria})"
            terms.append("*".join([*factors, count]))
        formula = "+".join(terms) or "0"
        if len(formula) > FORMULA_LENGTH - 100 or any(len(term.tests) > 126 for term in scope):
            raise TooManyRows
        return formula

    def _watch_numbers(self, column: Column, place: int) -> None:
        """Cuts and bins are fixed when the workbook is built, so any change in a column's numbers may outdate them."""
        numbers = column.floats if column.numbers is not None else _numbers_in(column)
        cells, values = self.data.range(place), np.nan_to_num(numbers)
        sums = {
            f"COUNT({cells})": ~np.isnan(numbers) * 1.0,
            f"SUM({cells})": values,
            f"SUMPRODUCT({cells},{self.data.range(0)})": values * self.data.row_numbers,
        }
        for formula, terms in sums.items():
            slack = float(np.abs(terms).sum()) * (len(terms) * 2.3e-16 + 1e-14)  # what rounding can do to such a sum
            title = say("checks.numbers", column=brief(column.name))
            self.ledger.watch(REBUILD, title, formula, math.fsum(terms.tolist()), slack)

    def _watch_amounts(self, title: str, cells: str, present: str) -> None:
        self.ledger.watch(REBUILD, title, f'{present}-COUNTIF({cells},">=0")', 0)


class RowCounter(_Formulas):
    """Counts a Data sheet of rows."""

    MOST_WATCHED = 2000  # labels; each costs a pass over the rows

    def __init__(self, result: Result, settings: Settings, ledger: Ledger, features: Sequence[Column]) -> None:
        super().__init__(result, settings, ledger)
        dataset = result.dataset
        if dataset.stored:
            raise TooManyRows
        self.features = features
        extras = [column for column in (result.segments and result.segments.column, dataset.weight) if column]
        columns = [*map(source_of, features), *extras, dataset.target]
        self.data = DataSheet(ledger.book, dataset.row_numbers, len(columns))
        self.fields = {column: self.data.add(column) for column in columns}
        self.target = self.fields[dataset.target]
        self.everything = (Term(weights=self.fields[dataset.weight].column if dataset.weight else None),)

    def by_class(self, scope: Scope, headers: Sequence[Cell], title: str, python: Array) -> list[str]:
        tests = (
            self.target.equal(label, f"{cell:row}") for label, cell in zip(self.target.labels, headers, strict=True)
        )
        return super().table(scope, [(Term((test,)),) for test in tests], title, python)

    def table(self, scope: Scope, columns: Sequence[Scope], title: str, python: Array) -> list[str]:
        return super().table(both(scope, (Term((self.target.known,)),)), columns, title, python)

    def compact(self, scope: Scope, title: str) -> Scope:
        if len(scope) <= 4 and sum(len(term.tests) for term in scope) <= 30:
            return scope
        return (Term(weights=self.data.add_formulas(title, self._sum(scope, ROW))),)

    def watch(self, totals: Sequence[Cell]) -> None:
        ledger, data, dataset = self.ledger, self.data, self.result.dataset
        target = data.range(self.target.column)
        if self.settings.class_weights or dataset.weight:  # weighted totals say nothing of the number of rows
            tests = [self.target.equal(label) for label in self.target.labels]
            counted = "(" + "+".join(f"COUNTIF({data.range(test.column)},{test.criterion})" for test in tests) + ")"
        else:
            counted = f"{totals[0]}"
        ledger.uncounted(say("checks.classes"), f"COUNTA({target})", counted)
        if dataset.weight:
            weights = data.range(self.fields[dataset.weight].column)
            self._watch_amounts(say("checks.weights"), weights, f"COUNTA({target})")
        classless = [
            f'COUNTIFS({data.range(self.fields[source_of(f)].column)},"<>",{target},"")' for f in self.features
        ]
        for first in range(0, len(classless), 50):
            ledger.watch(REBUILD, say("checks.classless"), "+".join(classless[first : first + 50]), 0)
        ledger.watch(REBUILD, say("checks.out_of_range"), data.out_of_range, 0)
        # Working that is not shown can change while every count that is shown stays the same.
        hidden = ledger.partial and (self.result.options.tree or self.result.options.method == "cart")
        for feature in self.features:
            source = source_of(feature)
            fitted = isinstance(feature, Grouped) and feature.fitted
            if source.numbers is not None and (fitted or hidden or source is feature):
                self._watch_numbers(source, self.fields[source].column)
            elif fitted or hidden:
                self._watch_labels(source)
        if ledger.partial:
            self._watch_labels(dataset.target)

    def _watch_labels(self, column: Column) -> None:
        """The sum of each row's number times its label's place, which moving a label to any other row changes."""
        if column.size > self.MOST_WATCHED:
            return
        sums = np.bincount(column.codes.astype(int) + 1, self.data.row_numbers, column.size + 1)[1:]
        scopes = [(Term((self.fields[column].equal(label),), (str(i),), 0),) for i, label in enumerate(column.cells, 1)]
        for first in range(0, column.size, 50):
            built = float(sums[first : first + 50] @ np.arange(1, column.size + 1)[first : first + 50])
            formula = "+".join(map(self._sum, scopes[first : first + 50]))
            self.ledger.watch(REBUILD, say("checks.labels", column=brief(column.name)), formula, built, built * 1e-14)


class LineCounter(_Formulas):
    """Adds up a Data sheet of feature, value and a count per class."""

    MOST_LINES = 20_000

    def __init__(self, result: Result, settings: Settings, ledger: Ledger, features: Sequence[Column]) -> None:
        super().__init__(result, settings, ledger)
        tallies, target = result.dataset.tallies, result.dataset.target
        assert tallies is not None
        self.features = list(map(source_of, features))
        lines = sum(len(feature.codes) for feature in self.features)
        # One column holds every feature's values, and LibreOffice would take dates and booleans there for numbers.
        numeric = any(feature.numbers is not None for feature in self.features)
        booleans = numeric and any(isinstance(cell, bool) for feature in self.features for cell in feature.cells)
        if lines > self.MOST_LINES or booleans or any(feature.date_format for feature in self.features):
            raise TooManyRows
        self.data = DataSheet(ledger.book, np.arange(1, lines + 1), target.size + 2)

        headers = [say("word.feature_header"), say("word.value_header")]
        while set(headers) & set(target.labels):
            headers = [f"({header})" for header in headers]
        names = tuple(feature.name for feature in self.features)
        owners = np.repeat(np.arange(len(names)), [len(feature.codes) for feature in self.features])
        self.names = self.data.add(Column(headers[0], owners, names, names))
        values: list[Value] = []
        codes = []
        for feature in self.features:
            codes.append(np.where(feature.codes == MISSING, MISSING, feature.codes + len(values)))
            values += feature.cells if feature.numbers is None else feature.numbers.tolist()
        labels = {(type(label), label): label for feature in self.features for label in feature.cells}
        self.values = Column(headers[1], np.concatenate(codes), cells=tuple(values))
        self.fields = dict.fromkeys(self.features, self.data.add(self.values, list(labels.values())))
        counts = np.vstack([tallies[name] for name in names])
        pairs = zip(target.labels, counts.T, strict=True)
        self.counts_by_class = [Column(label, np.arange(lines), numbers=column) for label, column in pairs]
        self.classes = [self.data.add(column).column for column in self.counts_by_class]
        self.fitted = any(isinstance(feature, Grouped) and feature.fitted for feature in features)

    def about(self, scope: Scope, feature: Column | None = None) -> Scope:
        return both(scope, (Term((self.names.equal((feature or self.features[0]).name),)),))

    def by_class(self, scope: Scope, headers: Sequence[Cell], title: str, python: Array) -> list[str]:
        return [self._sum(tuple(term._replace(weights=column) for term in scope)) for column in self.classes]

    def watch(self, totals: Sequence[Cell]) -> None:
        weights = [f"*{weight:$}" for weight in self.settings.class_weights] or [""] * len(self.classes)
        present = "+".join(
            f"SUM({self.data.range(c)}){weight}" for c, weight in zip(self.classes, weights, strict=True)
        )
        self.ledger.uncounted(say("checks.lines"), present, "(" + "+".join(f"{total}" for total in totals[1:]) + ")")
        counts = f"{self.data.cells(self.classes[0], self.classes[-1]):$}"
        self._watch_amounts(say("checks.weights"), counts, f"COUNTA({counts})")
        self.ledger.watch(REBUILD, say("checks.out_of_range"), self.data.out_of_range, 0)
        if any(feature.numbers is not None for feature in self.features):
            self._watch_numbers(self.values, self.fields[self.features[0]].column)
        if self.ledger.partial or self.fitted:
            for column, place in zip(self.counts_by_class, self.classes, strict=True):
                self._watch_numbers(column, place)


class BareCounter(Counter):
    """Lists Python's counts as the inputs, where there are too many rows to list or to count."""

    @cached_property
    def _listed(self) -> dict[tuple[object, ...], list[str]]:
        """Counts that several sheets use are listed once, so that an edit reaches them all."""
        return {}

    def table(self, scope: Scope, columns: Sequence[Scope], title: str, python: Array) -> list[str]:
        key = (title, *python.tolist())
        if key in self._listed:
            return self._listed[key]
        sheet = self.ledger.book.sheet("counts")
        if not sheet.row:
            sheet.line(say("counts.title"), "title")
            sheet.line(say("counts.about"))
            sheet.headers([say("counts.rows"), *self.result.dataset.target.labels])
            sheet.frozen, sheet.widths[0] = (sheet.row, 0), 60
        sheet.put(0, brief(title, 300), "label")
        cells = [sheet.put(c, count, "input") for c, count in enumerate(python.tolist(), 1)]
        sheet.row += 1
        return self._listed.setdefault(key, [f"{cell}" for cell in cells])

    def by_class(self, scope: Scope, headers: Sequence[Cell], title: str, python: Array) -> list[str]:
        return self.table(scope, (), title, python)


def _numbers_in(column: Column) -> Array:
    """A mixed column's numbers, with NaN for all else."""
    numbers = [cell if type(cell) is float else np.nan for cell in column.cells]
    return np.asarray(np.array([*numbers, np.nan])[column.codes])
