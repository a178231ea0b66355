"""An analysis in words and tables, for the terminal and for notebooks alike."""

from html import escape

from sheetgain.analysis import tree
from sheetgain.analysis.model import Node
from sheetgain.analysis.result import Result
from sheetgain.wording import brief, listed, say

MOST_FEATURES, MOST_LINES = 50, 300


def heading(result: Result) -> str:
    root, name = result.root, "gini" if result.options.gini else "entropy"
    impurity = getattr(result.splitter.conventions, name)(root.counts)
    unit = "" if result.options.gini else " " + say(f"unit.{result.options.base}")
    facts = {"target": brief(result.dataset.target.name), "rows": f"{result.dataset.size:.15g}"}
    return say("display.heading", **facts, quantity=say(f"summary.{name}"), value=f"{impurity:.4f}{unit}")


def ranking_table(result: Result) -> list[list[str]]:
    """A header, then the leading features."""
    root, options, kept = result.root, result.options, set(result.kept)
    has_cuts = any(split.searched for split in root.splits)
    header = [say("ranking.rank"), say("word.feature_header"), *(say(f"quantity.{q}") for q in result.reported)]
    rows = [header + [say("display.split")] * has_cuts + [say("summary.selection")] * options.selects]
    for i in root.order[: max(MOST_FEATURES, options.top or 0)]:
        split, rank = root.splits[i], root.ranks[i]
        values = (split.scores.of(quantity) for quantity in result.reported)
        row = [f"{rank}{'=' * (root.ranks.count(rank) > 1)}", brief(split.feature.name)]
        row += [f"{value:.4f}" if value == value else say("word.undefined") for value in values]
        row += [brief(split.branches[0].branch) * split.searched] * has_cuts
        rows.append(row + [say("summary.kept" if split.feature.name in kept else "summary.dropped")] * options.selects)
    return rows


def conclusions(result: Result) -> list[str]:
    root = result.root
    tied = [root.splits[i].feature.name for i in root.order[1:] if root.ranks[i] == 1]
    lines = [say("display.winner", feature=brief(root.best.feature.name) if root.best else say("ranking.none"))]
    lines += [say("display.tied", features=listed(tied))] * bool(tied and root.best)
    hidden = len(root.splits) - max(MOST_FEATURES, result.options.top or 0)
    lines += [say("display.more", count=hidden)] * (hidden > 0)
    if result.options.tree:
        lines.append(f"{say('rules.training')}: {tree.accuracy(tree.confusion(root)):.1%}")
    if result.held_out:
        lines.append(f"{say('rules.test')}: {tree.accuracy(result.held_out.confusion):.1%}")
    return lines


def tree_lines(result: Result) -> list[str]:
    labels = result.dataset.target.labels

    def described(node: Node) -> str:
        counts = ", ".join(
            f"{brief(label, 20)} {round(n, 2):g}" for label, n in zip(labels, node.counts, strict=True) if n
        )
        outcome = "" if node.children else f" → {brief(labels[node.majority])}"
        return f"{brief(node.path[-1], 80) if node.path else say('block.all_rows')}{outcome}  [{counts or 0}]"

    lines: list[str] = []
    stack = [(result.root, "", "")]
    while stack and len(lines) < MOST_LINES:
        node, lead, below = stack.pop()
        lines.append(lead + described(node))
        for i, child in enumerate(reversed(node.children)):
            stack.append((child, below + ("├─ " if i else "└─ "), below + ("│  " if i else "   ")))
    return lines + ["…"] * bool(stack)


def html_table(rows: list[list[str]]) -> str:
    tags = ["th"] + ["td"] * len(rows)
    cells = ("".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) for tag, row in zip(tags, rows, strict=False))
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"


def html(result: Result) -> str:
    parts = [f"<p><b>{escape(heading(result))}</b></p>", html_table(ranking_table(result))]
    parts += [f"<p>{escape(line)}</p>" for line in conclusions(result)]
    parts += ["<pre>" + escape("\n".join(tree_lines(result))) + "</pre>"] * result.options.tree
    parts += ["<ul>" + "".join(f"<li>{escape(note)}</li>" for note in result.notes) + "</ul>"] * bool(result.notes)
    return in_notebook("".join(parts))


def in_notebook(markup: str) -> str:
    """Notebooks would read text between dollar signs as mathematics."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>'
