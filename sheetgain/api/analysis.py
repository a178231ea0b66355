"""`analyze`, and what it returns."""

import os
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from sheetgain.analysis import tree
from sheetgain.analysis.result import Result, analyse
from sheetgain.api import display
from sheetgain.errors import InputError
from sheetgain.reading.sources import FilePath, Source
from sheetgain.text import clean, find, pick
from sheetgain.wording import language, say
from sheetgain.workbook.build import describe, finish
from sheetgain.workbook.layout import Layout, lay_out
from sheetgain.workbook.loading import load
from sheetgain.workbook.saving import check_output, save

if TYPE_CHECKING:
    import pandas as pd

Output = FilePath | BinaryIO


def analyze(source: Source, target: str | None = None, *, test: "Source | None" = None, **options: Any) -> "Analysis":
    """Rank the features of a table, from a file or a DataFrame.

    `options` are those of `sheetgain build`, with `_` for `-`: `method="c45"`, `tree=True`, `max_depth=3`.
    `test` holds rows to score the tree on. Raises `InputError` for a table or an option that cannot be used.
    """
    dataset, settings = load(source, {**options, "target": target})
    with language(settings.lang):
        if test is not None and not settings.tree:
            raise InputError(say("error.needs", option="--test", other="--tree"))
        result = analyse(dataset, settings)
        if test is not None:
            result = result.tested(test, next((clean(path.name) for path in paths_among(test)), "DataFrame"))
    return Analysis(result, paths_among(source, test))


class Analysis:
    """The figures of one table. Nothing is written until `to_excel`."""

    def __init__(self, result: Result, inputs: list[Path]) -> None:
        self._result, self._inputs = result, inputs

    @cached_property
    def ranking(self) -> "pd.DataFrame":
        """A row for each feature, best first, with its `gain`, its `rank` and the method's other quantities."""
        import pandas as pd

        root = self._result.root
        splits = [root.splits[i] for i in root.order]
        names = dict.fromkeys(["gain", *self._result.reported])
        columns: dict[str, Any] = {name: [split.scores.of(name) for split in splits] for name in names}
        if any(split.threshold is not None for split in splits):
            columns["threshold"] = pd.array([split.threshold for split in splits], float)
        columns["rank"] = [root.ranks[i] for i in root.order]
        return pd.DataFrame(columns, index=pd.Index([split.feature.name for split in splits], name="feature"))

    @property
    def entropy(self) -> float:
        """H(D), of the class."""
        return float(self._result.splitter.conventions.entropy(self._result.root.counts))

    @property
    def kept(self) -> list[str]:
        """The features that pass `top` and `threshold`, best first."""
        return self._result.kept

    @property
    def notes(self) -> list[str]:
        """Whatever was dropped, merged or assumed, and any warnings."""
        return list(self._result.notes)

    @property
    def rules(self) -> list[dict[str, Any]]:
        """For each leaf of a tree: its conditions under `if`, its class under `then`, and its `rows`."""
        result = self._result
        with language(result.options.lang):
            leaves = result.root.leaves() if result.options.tree else []
            labels = result.dataset.target.labels
            return [
                {"if": list(leaf.name), "then": labels[leaf.majority], "rows": _plain(leaf.rows)} for leaf in leaves
            ]

    @property
    def accuracy(self) -> dict[str, float]:
        """A tree's accuracy on its `training` rows and, if there are any, on the `test` rows."""
        result = self._tree()
        matrices = {"training": tree.confusion(result.root)} | (
            {"test": result.held_out.confusion} if result.held_out else {}
        )
        return {name: tree.accuracy(matrix) for name, matrix in matrices.items()}

    @property
    def importance(self) -> dict[str, float]:
        """Each feature's share of a tree's row-weighted gain."""
        features = self._tree().splitter.features
        return dict(zip((f.name for f in features), tree.importance(self._result.root, features).tolist(), strict=True))

    @property
    def segments(self) -> "pd.DataFrame":
        """With `by` or `folds`: each feature's gain in each segment."""
        import pandas as pd

        if not (segments := self._result.segments):
            raise InputError(say("error.needs", option="segments", other="by / folds"))
        return pd.DataFrame(segments.gains, list(segments.nodes), [f.name for f in self._result.splitter.features])

    def predict(self, rows: "Source | Mapping[str, Any]") -> Any:
        """The tree's class for one row, given as a dict; or a list of classes for a DataFrame or a file.

        A row with an unseen or blank value takes the majority of the node where it stops.
        """
        result = self._tree()
        with language(result.options.lang):
            if isinstance(rows, Mapping):
                import pandas as pd

                blanks = [f.name for f in result.splitter.features if find(f.name, list(map(str, rows))) is None]
                if rows and len(blanks) == len(result.splitter.features):
                    pick(str(next(iter(rows))), blanks, "word.feature")  # names the nearest feature
                return self.predict(pd.DataFrame([{**dict.fromkeys(blanks), **rows}]))[0]
            return result.predictions(rows)

    def to_excel(self, output: Output, *, force: bool = False) -> dict[str, Any]:
        """Write the workbook to a path or a binary stream, and return the map of it that `build --json` prints.

        An existing file is replaced only if it is an untouched workbook of ours, or with `force`.
        """
        result = self._result
        with language(result.options.lang):
            layout = write_workbook(lambda: lay_out(result), output, self._inputs, force=force)
        return {
            "workbook": name_of(output),
            **_map(layout),
            "rules": self.rules,
            **self._extras(),
            "notes": layout.notes,
        }

    def _extras(self) -> dict[str, Any]:
        result, root = self._result, self._result.root
        extras: dict[str, Any] = {"ranking": [root.splits[i].feature.name for i in root.order]}
        if result.options.selects:
            extras["kept"] = self.kept
        if result.options.tree:
            extras |= {"accuracy": self.accuracy, "importance": self.importance}
        if segments := result.segments:
            names = [feature.name for feature in result.splitter.features]
            extras["segments"] = [
                {
                    "segment": title,
                    "gains": dict(zip(names, gains, strict=True)),
                    "fell": [n for n, f in zip(names, falls, strict=True) if f],
                }
                for title, gains, falls in zip(segments.nodes, segments.gains.tolist(), segments.falls, strict=True)
            ]
        return extras

    def _tree(self) -> Result:
        if not self._result.options.tree:
            raise InputError(say("error.no_tree"))
        return self._result

    def _repr_html_(self) -> str:
        with language(self._result.options.lang):
            return display.html(self._result)

    def __repr__(self) -> str:
        result = self._result
        with language(result.options.lang):
            lines = display.tree_lines(result) if result.options.tree else []
            return "\n".join([display.heading(result), *display.conclusions(result), *lines])


def write_workbook(make: Callable[[], Layout], output: Output, inputs: list[Path], *, force: bool) -> Layout:
    """The output is checked first, so that a refusal does not wait for the layout."""
    if isinstance(output, str | os.PathLike):
        check_output(Path(output), inputs, force=force)
    layout = make()
    deliver(finish(layout.book, describe(layout.page)), output)
    return layout


def deliver(data: bytes, output: Output) -> None:
    if isinstance(output, str | os.PathLike):
        save(data, Path(output))
    else:
        output.write(data)


def paths_among(*sources: object) -> list[Path]:
    return [Path(source).absolute() for source in sources if isinstance(source, str | os.PathLike)]


def name_of(output: Output) -> str | None:
    return os.fspath(output) if isinstance(output, str | os.PathLike) else None


def _plain(number: float) -> float:
    return int(number) if number == int(number) else number


def _map(layout: Layout) -> dict[str, Any]:
    page, dataset = layout.page, layout.page.result.dataset
    data = page.counter.data
    figures = [
        {
            "node": list(name.node),
            "feature": name.feature,
            "branch": name.branch,
            "quantity": name.quantity,
            **({} if name.label is None else {"class": name.label}),
            "value": None if isinstance(placed.value, str) else placed.value,
            "cell": placed.cell.address,
            "check": placed.check.address,
        }
        for name, placed in page.ledger.figures.items()
        if placed.check
    ]
    return {
        "target": dataset.target.name,
        "rows": _plain(dataset.size),
        "status_cell": layout.status.address,
        "data": {name: data.cells(col, spare=0).address for name, col in data.inputs.items()} if data else {},
        "settings": {name: cell.address for name, cell in page.counter.settings.options.items()},
        "figures": figures,
        **({"predict": layout.predict} if layout.predict else {}),
    }
