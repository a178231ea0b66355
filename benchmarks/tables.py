"""Seeded tables of many shapes: `python tables.py SHAPE-ROWSxFEATURES.xlsx` (or .csv) writes one."""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd

WORDS = {
    "chinese": ["晴天", "阴天", "雨天", "大雪", "沙尘暴"],
    "awkward": ["a*", "001", "?x", "1-2", "~"],
    "plain": ["low", "medium", "high", "none", "other"],
}


def table(shape, rows, features, seed=0):
    random = np.random.default_rng(seed)
    classes = 30 if shape == "classes" else 3
    y = random.integers(classes, size=rows)
    columns = {}
    for i in range(features):
        words = WORDS["awkward" if shape == "awkward" and i % 4 == 0 else "chinese" if shape == "chinese" else "plain"]
        words = [f"value {v}" for v in range(150)] if shape == "values" else words
        codes = np.where(
            random.random(rows) < 0.2 * i / features, y % len(words), random.integers(len(words), size=rows)
        )
        column = pd.Series(pd.Categorical.from_codes(codes, words))
        if shape == "continuous" or (shape == "mixed" and i % 2):
            column = pd.Series(random.normal(y * i / features / 2))
        columns[f"f{i}"] = column.mask(random.random(rows) < 0.1) if shape == "missing" else column
    return pd.DataFrame(columns | {"class": pd.Categorical.from_codes(y, [f"class {c}" for c in range(classes)])})


def write(path):
    shape, rows, features = re.fullmatch(r"(\w+)-(\d+)x(\d+)", path.stem).groups()
    rows, features = int(rows), int(features)
    if path.suffix == ".xlsx":
        table(shape, rows, features).to_excel(path, index=False, engine="xlsxwriter")
        return
    for start in range(0, rows, 1_000_000):
        part = table(shape, min(rows - start, 1_000_000), features, seed=start)
        part.to_csv(path, index=False, header=not start, mode="a")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
