"""The script that a user would write instead: `python peer.py JOB FILE`."""

import sys

import pandas as pd


def ranked(frame):
    from sklearn.feature_selection import mutual_info_classif

    codes = frame.apply(lambda column: pd.factorize(column)[0])
    gains = mutual_info_classif(codes.iloc[:, :-1], codes.iloc[:, -1], discrete_features=True)
    return pd.Series(gains, frame.columns[:-1]).sort_values(ascending=False)


def stumps(frame):
    from sklearn.tree import DecisionTreeClassifier

    gains = {}
    for name in frame.columns[:-1]:
        tree = DecisionTreeClassifier(criterion="entropy", max_depth=1).fit(frame[[name]], frame.iloc[:, -1]).tree_
        gains[name] = tree.impurity[0] - tree.impurity[1:] @ tree.n_node_samples[1:] / len(frame)
    return pd.Series(gains).sort_values(ascending=False)


def tree(frame):
    from sklearn.tree import DecisionTreeClassifier, export_text

    features = pd.get_dummies(frame.iloc[:, :-1])
    fitted = DecisionTreeClassifier(criterion="entropy", max_depth=3).fit(features, frame.iloc[:, -1])
    return pd.Series(export_text(fitted, feature_names=list(features)).splitlines())


def main(job, path):
    work = {"rank": ranked, "stumps": stumps, "tree": tree}[job]
    if path.endswith(".csv"):  # too long for a worksheet, so nothing is saved
        return work(pd.read_csv(path))
    frame = pd.read_excel(path, engine="calamine")
    result = work(frame)
    with pd.ExcelWriter("peer.xlsx", engine="xlsxwriter") as book:
        frame.to_excel(book, sheet_name="Data", index=False)
        result.to_excel(book, sheet_name="Result")
    return result


if __name__ == "__main__":
    print(main(*sys.argv[1:]))
