"""The library beside its peers in one process, imports apart. Prints rows for `run.py`, as JSON."""

import io
import json
import sys
import time

import numpy as np
import peer
from sklearn.feature_selection import mutual_info_classif
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier
from tables import table

import sheetgain


def seconds(call):
    times = []
    for _ in range(4):  # the first warms up
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times[1:])


def cases(tennis, medium):
    def build(path, **options):
        return lambda: sheetgain.analyze(path, **options).to_excel(io.BytesIO())

    million = table("plain", 1_000_000, 20)
    codes = million.apply(lambda column: column.cat.codes)
    features, classes = codes.iloc[:, :-1].to_numpy(), codes["class"].to_numpy()
    for kind, frame in (("category", million), ("integer", codes.astype(int)), ("text", million.astype(str))):
        yield (
            f"`analyze(df).ranking`, 1,000,000 × 20, {kind} columns",
            lambda frame=frame: sheetgain.analyze(frame).ranking,
            "`mutual_info_classif` on ready codes",
            lambda: mutual_info_classif(features, classes, discrete_features=True),
        )
    yield "`to_excel`, 14 rows", build(tennis), "peer script", lambda: peer.main("rank", tennis)
    yield "`to_excel`, 10,000 × 20", build(medium), "peer script", lambda: peer.main("rank", medium)
    yield "`to_excel`, tree, 14 rows", build(tennis, tree=True), "peer script", lambda: peer.main("tree", tennis)
    sheetgain.analyze(medium).to_excel("built.xlsx", force=True)
    checked = lambda: sheetgain.check(medium, claim="gain(f3)=0.5").to_excel(io.BytesIO())  # noqa: E731
    yield "`check`, 10,000 × 20", checked, "our `to_excel`", build(medium)
    yield "`audit`, 10,000 × 20", lambda: sheetgain.audit("built.xlsx"), "our `to_excel`", build(medium)

    first, labels = (million[name].astype(str).to_numpy() for name in ("f0", "class"))
    yield (
        "`information_gain`, 1,000,000 labels",
        lambda: sheetgain.information_gain(first, labels),
        "`mutual_info_score`",
        lambda: mutual_info_score(first, labels),
    )
    numbers = table("continuous", 100_000, 8)
    plain = np.asarray(numbers.iloc[:, :-1])
    yield (
        "`analyze(tree=True)` and `predict`, 100,000 × 8, depth 3",
        lambda: sheetgain.analyze(numbers, tree=True, max_depth=3).predict(numbers),
        "scikit-learn's `fit` and `predict`",
        lambda: DecisionTreeClassifier(criterion="entropy", max_depth=3).fit(plain, numbers["class"]).predict(plain),
    )


if __name__ == "__main__":
    for work, ours, beside, theirs in cases(*sys.argv[1:]):
        print(json.dumps([work, seconds(ours), beside, seconds(theirs)]), flush=True)
