"""The Rules sheet: an IF–THEN line per leaf, the tree's accuracy, and each feature's importance."""

from collections.abc import Callable, Sequence

from sheetgain.analysis import tree
from sheetgain.analysis.model import Figure, Node
from sheetgain.analysis.result import HeldOut
from sheetgain.measures import divide
from sheetgain.wording import brief, say
from sheetgain.workbook import formulas
from sheetgain.workbook.grid import Cell, Formula, Sheet, Span, Value, span
from sheetgain.workbook.ledger import Ledger
from sheetgain.workbook.looks import DECIMALS, PERCENT
from sheetgain.workbook.page import path_text
from sheetgain.workbook.paths import Paths


def write_rules(sheet: Sheet, paths: Paths) -> tuple[dict[Node, Cell], dict[str, Cell]]:
    """Returns each leaf's rule, and the accuracies by the catalogue's key for their names."""
    result, ledger = paths.page.result, paths.page.ledger
    ledger.head(sheet, say("rules.title"))
    sheet.widths[0] = 62
    sheet.row += 1
    rules = _rules(sheet, paths)

    labels = result.dataset.target.labels
    root = paths.lines[result.root]
    leaf_class = paths.column(root.majority), paths.column(root.feature)

    def live(true: int, predicted: int) -> Value:
        counts = paths.column(root.counts[true])
        return Formula(f'SUMIFS({counts:$},{leaf_class[0]:$},{predicted + 1},{leaf_class[1]:$},"")')

    accuracies = {
        "rules.training": _confusion(
            sheet, "rules.training", labels, labels, live, "cell", paths.page.style.count_format
        )
    }
    name = Figure((), None, None, "accuracy")
    ledger.check(
        sheet, accuracies["rules.training"], tree.accuracy(tree.confusion(result.root)), "accuracy", name, PERCENT
    )
    if result.held_out:
        accuracies["rules.test"] = _held_out(sheet, ledger, result.held_out, labels)
    _importance(sheet, paths)
    return rules, accuracies


def _rules(sheet: Sheet, paths: Paths) -> dict[Node, Cell]:
    result, number = paths.page.result, paths.page.style.count_format
    target, whole = result.dataset.target, paths.lines[result.root].rows
    keys = ("rules.if", "rules.then", "block.rows", "rules.support", "rules.accuracy", "block.python", "block.check")
    sheet.headers([*map(say, keys), say("nodes.node")])
    rules = {}
    for leaf in result.root.leaves():
        line = paths.lines[leaf]
        rules[leaf] = sheet.put(0, brief(path_text(leaf.path), 2000), "label")
        sheet.formula(1, f"{line.label}", "label bold", target.date_format, target.labels[leaf.majority])
        rows = sheet.formula(2, f"{line.rows}", "cell", number)
        sheet.formula(3, formulas.share(rows, f"{whole:$}"), "cell", PERCENT)
        right = f"IF({rows}>0,{formulas.nth(span(line.counts), line.majority)}/{rows},{formulas.undefined()})"
        python = float(divide(leaf.counts[leaf.majority], leaf.rows, float("nan")))
        paths.page.ledger.check(sheet, sheet.formula(4, right, "cell", PERCENT), python, "rule_accuracy", None, PERCENT)
        sheet.link(7, str(line.number), line.cell, "verdict underlined")
        sheet.row += 1
    return rules


def _confusion(
    sheet: Sheet,
    key: str,
    true: Sequence[str],
    predicted: Sequence[str],
    count: Callable[[int, int], Value],
    look: str,
    number: str,
) -> Cell:
    """A confusion matrix, and below it the accuracy that it gives."""
    sheet.heading(say(f"{key}_title"))
    sheet.headers([say("rules.true_predicted"), *predicted])
    first = sheet.cell(1)
    for r, label in enumerate(true):
        sheet.put(0, label, "label")
        for c in range(len(predicted)):
            last = sheet.put(c + 1, count(r, c), look + " result" * (r == c), number)
        sheet.row += 1
    right = "+".join(f"{first.moved(i, i)}" for i in range(len(predicted)))
    sheet.put(0, say(key), "label bold")
    accuracy = sheet.formula(1, formulas.share(f"({right})", f"SUM({Span(first, last)})"), "cell bold", PERCENT)
    sheet.row += 1
    return accuracy


def _held_out(sheet: Sheet, ledger: Ledger, held_out: HeldOut, labels: Sequence[str]) -> Cell:
    matrix = held_out.confusion
    true = [*labels, *[say("rules.unseen_class")] * bool(matrix[-1].any())]
    accuracy = _confusion(sheet, "rules.test", true, labels, lambda r, c: float(matrix[r, c]), "python", "0")
    ledger.check(
        sheet, accuracy, tree.accuracy(matrix), "test_accuracy", Figure((), None, None, "test_accuracy"), PERCENT
    )
    sheet.line(say("rules.test_note", file=brief(held_out.name)))
    return accuracy


def _importance(sheet: Sheet, paths: Paths) -> None:
    result, nodes = paths.page.result, paths.page.sheet
    features = result.splitter.features
    used = tree.used_features(result.root, features)
    if not used:
        return
    # Two more columns of the Nodes sheet: which feature splits a node, and the gain that it earns there.
    which, earned = (paths.add_column(say(key)) for key in ("nodes.feature_number", "nodes.weighted_gain"))
    whole = paths.lines[result.root].rows
    for node, line in paths.lines.items():
        if node.children and node.best:
            nodes.put(which._replace(row=line.cell.row), used.index(node.best.feature) + 1, "verdict")
            gain = line.gain
            if not gain:  # below the working that is shown
                at = earned.moved(right=1)._replace(row=line.cell.row)
                gain = f"{nodes.put(at, float(node.best.scores.improvement), 'python', DECIMALS)}"
                gain += "/Rescale" * (not result.options.gini)
            nodes.formula(
                earned._replace(row=line.cell.row),
                f"{formulas.share(line.rows, f'{whole:$}')}*{gain}",
                "cell",
                DECIMALS,
            )
    if any(node.children and not line.gain for node, line in paths.lines.items()):
        paths.add_column(say("nodes.python_gain"))

    sheet.heading(say("rules.importance_title"))
    sheet.headers(
        [
            say(key)
            for key in ("word.feature_header", "nodes.weighted_gain", "rules.importance", "block.python", "block.check")
        ]
    )
    gains = Span(sheet.cell(1), sheet.cell(1, len(used) - 1))
    shares = dict(zip(features, tree.importance(result.root, features).tolist(), strict=True))
    for i, feature in enumerate(used, 1):
        sheet.put(0, feature.name, "label")
        gain_cell = sheet.formula(1, f"SUMIF({paths.column(which):$},{i},{paths.column(earned):$})", "cell", DECIMALS)
        share = sheet.formula(2, f"IF(SUM({gains:$})>Tolerance,{gain_cell}/SUM({gains:$}),0)", "cell bold", PERCENT)
        paths.page.ledger.check(
            sheet, share, shares[feature], "importance", Figure((), feature.name, None, "importance"), PERCENT
        )
        sheet.row += 1
