"""A student who works with plain Python, to measure the diagnosis. Run this file for the rates in the docs."""

import math
import random
from collections import Counter

import pandas as pd

import sheetgain


def student(table, decimals=12, cut=False, every_step=False, base=2, weights="right", pure=0, parent=None):
    """H(D), the conditional entropy, the gain and the split information."""

    def written(x):
        return math.trunc(x * 10**decimals + 1e-7) / 10**decimals if cut else round(x, decimals)

    def step(x):
        return written(x) if every_step else x

    def entropy(counts):
        shares = [step(count / sum(counts)) for count in counts if count]
        return written(sum(step(p * step(-math.log(p, base))) for p in shares if p))

    sizes = [sum(row) for row in table]
    branches = [entropy(row) if sum(map(bool, row)) > 1 else pure for row in table]
    shares = {
        "right": [step(n / sum(sizes)) for n in sizes],
        "mean": [1 / len(sizes)] * len(sizes),
        "sum": [1] * len(sizes),
    }
    whole = entropy([sum(column) for column in zip(*table, strict=True)])
    remainder = written(sum(step(w * h) for w, h in zip(shares[weights], branches, strict=True)))
    return whole, remainder, (parent or whole) - remainder, entropy(sizes)


def planted(table, draw):
    """Each mistake's cause, quantity and figure."""
    whole, remainder, gain, split_info = student(table)
    moved = [list(row) for row in table]
    row = draw.choice(moved)
    source = draw.choice([c for c, count in enumerate(row) if count])
    row[source] -= 1
    row[(source + 1) % len(row)] += 1
    digits = f"{gain:.4f}"
    yield "log_base", "gain", student(table, base=draw.choice([math.e, 10]))[2]
    yield "unweighted", "gain", student(table, weights=draw.choice(["mean", "sum"]))[2]
    yield "pure_branch", "gain", student(table, pure=1)[2]
    yield "other_quantity", "gain", draw.choice([remainder, gain / split_info])
    yield "wrong_parent", "gain", student(table, parent=1)[2]
    yield "ratio_denominator", "gain_ratio", gain / whole
    yield "miscount", "gain", student(moved)[2]
    yield "sign", "gain", -gain
    yield "typo", "gain", draw.choice([gain * 10, float(digits[:2] + digits[3] + digits[2] + digits[4:])])


def rates(tables):
    draw, tally = random.Random(0), Counter()
    for _ in range(tables):
        classes = draw.randint(2, 3)
        table = [[draw.randint(0, 6) for _ in range(classes)] for _ in range(draw.randint(2, 4))]
        table[0] = [count + 1 for count in table[0]]
        table = [row for row in table if any(row)] + [[1, *[0] * (classes - 1)]]
        rows = [(f"v{v}", f"k{c}") for v, row in enumerate(table) for c, count in enumerate(row) for _ in range(count)]
        frame = pd.DataFrame(rows, columns=["f", "y"])

        def judged(*claims, frame=frame):
            return sheetgain.check(frame, claim=claims).claims

        for cause, quantity, value in planted(table, draw):
            [claim] = judged(f"{quantity}(f)={value:.4f}")
            if claim["verdict"] != "right":  # the mistake changes the figure
                tally["planted"] += 1
                tally["named"] += cause in claim["causes"]
        for decimals in range(2, 6):
            whole, remainder, gain, split_info = student(table, decimals, draw.random() < 0.5, draw.random() < 0.5)
            figures = {"entropy": whole, "remainder(f)": remainder, "gain(f)": gain, "split_info(f)": split_info}
            claims = [f"{name}={value:.{decimals}f}" for name, value in figures.items()]
            for claim in judged(*claims) + judged(claims[2]):
                tally["correct"] += 1
                tally["false_alarms"] += claim["verdict"] not in ("right", "rounding")
        for _ in range(3):
            [claim] = judged(f"gain(f)={draw.random():.3f}")
            tally["random"] += claim["verdict"] == "wrong"
            tally["explained"] += bool(claim["causes"])
    return {
        "planted": tally["planted"],
        "named": tally["named"] / tally["planted"],
        "correct": tally["correct"],
        "false_alarms": tally["false_alarms"],
        "random": tally["random"],
        "random_with_a_cause": tally["explained"] / tally["random"],
    }


if __name__ == "__main__":
    print(rates(tables=500))
