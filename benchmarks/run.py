"""Time every command and library entry point beside its peer, and print a Markdown table.

    python benchmarks/run.py [WORD ...]     only the rows whose name has one of the words

Needs Linux or macOS, the `dev` extra, and LibreOffice for the row on recalculation. Tables are
kept in the system's temporary folder between runs. This process imports nothing large, because a
child's peak memory starts from its parent's.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).absolute().parent
TENNIS = HERE.parent / "examples" / "play_tennis.xlsx"
CACHE = Path(tempfile.gettempdir()) / "sheetgain-benchmarks"
PYTHON = sys.executable
SHEETGAIN = [PYTHON, "-m", "sheetgain"]
RECALCULATE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load"><prop oor:name="OOXMLRecalcMode"><value>0</value></prop>
</item></oor:items>"""


def table(name):
    if not (CACHE / name).exists():
        subprocess.run([PYTHON, HERE / "tables.py", name], check=True)
        shutil.move(name, CACHE / name)
    return CACHE / name


def once(command):
    """Seconds and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, int("check" in command)):
        raise SystemExit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def side_by_side(*commands):
    """The best of several runs of each, taken in turn: five of quick commands, two of slow ones."""
    runs = [[once(command) for command in commands]]
    runs += [[once(command) for command in commands] for _ in range(4 if max(runs[0])[0] < 2 else 1)]
    return [min(results) for results in zip(*runs, strict=True)]


def build(path, *options):
    return [*SHEETGAIN, "build", path, "-o", "built.xlsx", "--force", *options]


def against_peer(name, job="rank", *options):
    def commands():
        path = table(name) if name else TENNIS
        return build(path, *options), [PYTHON, HERE / "peer.py", job, path]

    model = "`mutual_info_classif`" if job == "rank" else "`DecisionTreeClassifier`"
    return f"`read_csv` and {model}" if name and name.endswith(".csv") else "peer script", commands


def against_build(name, *command):
    def commands():
        path = table(name) if name else TENNIS
        once([*build(path), "-o", "audited.xlsx"])
        return [*SHEETGAIN, *(path if word == "FILE" else word for word in command)], build(path)

    return "our `build`", commands


def tenfold(small, large, *options):
    return "a tenth of the rows", lambda: (build(table(large), *options), build(table(small), *options))


def recalculation():
    path = table("plain-10000x20.xlsx")
    once(build(path))
    Path("profile/user").mkdir(parents=True, exist_ok=True)
    Path("profile/user/registrymodifications.xcu").write_text(RECALCULATE)
    office = ["soffice", f"-env:UserInstallation={Path('profile').absolute().as_uri()}", "--headless", "--convert-to"]
    return [*office, "xlsx", "--outdir", "saved", "built.xlsx"], [*office, "xlsx", "--outdir", "saved", path]


def teaching(marking):
    def commands():
        make = [*SHEETGAIN, "exercise", TENNIS, "-o", "class", "--copies", "100", "--force"]
        if marking:
            once(make)
            once([PYTHON, HERE / "fill.py", "class", "handed-in"])
        hundred = ["sh", "-c", 'for i in $(seq 100); do "$@"; done', "sh", *build(TENNIS)]
        return [*SHEETGAIN, "grade", "class", "handed-in", "--force"] if marking else make, hundred

    return "100 `build` commands", commands


CLAIM = ("--claim", "entropy=0.5", "-o", "checked.xlsx")
ROWS = {
    "`--help`": ("`import pandas`", lambda: ([*SHEETGAIN, "--help"], [PYTHON, "-c", "import pandas"])),
    "`build`, 14 rows": against_peer(None),
    "`build`, 10,000 × 20": against_peer("plain-10000x20.xlsx"),
    "`build`, 100,000 × 20": against_peer("plain-100000x20.xlsx"),
    "`build`, 10,000 × 20, a quarter needing keys": against_peer("awkward-10000x20.xlsx"),
    "`build`, 10,000 × 20, Chinese labels": against_peer("chinese-10000x20.xlsx"),
    "`build`, 10,000 × 20, a tenth missing": against_peer("missing-10000x20.xlsx"),
    "`build`, 10,000 × 20, 30 classes": against_peer("classes-10000x20.xlsx"),
    "`build`, 10,000 × 20, 150 values each": against_peer("values-10000x20.xlsx"),
    "`build`, 1,000 × 500": against_peer("plain-1000x500.xlsx"),
    "`build`, 10,000 × 10 continuous": against_peer("continuous-10000x10.xlsx", "stumps"),
    "`build --tree`, 14 rows": against_peer(None, "tree", "--tree"),
    "`build --tree`, 10,000 × 8 mixed, depth 3": against_peer("mixed-10000x8.xlsx", "tree", "--tree", "--max-depth=3"),
    "`build --tree`, 10,000 × 8 labels, depth 3": against_peer("plain-10000x8.xlsx", "tree", "--tree", "--max-depth=3"),
    "`build --tree`, 10,000 × 8 continuous, depth 3": against_peer(
        "continuous-10000x8.xlsx", "tree", "--tree", "--max-depth=3"
    ),
    "`build`, CSV, 1,000,000 × 20": against_peer("plain-1000000x20.csv"),
    "`build`, CSV, 5,000 × 2,000": against_peer("plain-5000x2000.csv"),
    "`build`, CSV, 1,000,000 × 8 continuous": against_peer("continuous-1000000x8.csv", "stumps"),
    "`build --tree`, CSV, 1,000,000 × 20, depth 3": against_peer(
        "plain-1000000x20.csv", "tree", "--tree", "--max-depth=3"
    ),
    "tenfold: 100,000 × 20": tenfold("plain-10000x20.xlsx", "plain-100000x20.xlsx"),
    "tenfold: 100,000 × 10 continuous": tenfold("continuous-10000x10.xlsx", "continuous-100000x10.xlsx"),
    "tenfold: 100,000 × 8 tree": tenfold("mixed-10000x8.xlsx", "mixed-100000x8.xlsx", "--tree", "--max-depth=3"),
    "tenfold: CSV, 10,000,000 × 20": tenfold("plain-1000000x20.csv", "plain-10000000x20.csv"),
    **{
        f"tenfold: the same, `{options}`": tenfold("plain-1000000x20.csv", "plain-10000000x20.csv", *options.split())
        for options in ("--tree --max-depth 3", "--by f0", "--folds 5 --redundancy")
    },
    "`check`, 14 rows": against_build(None, "check", "FILE", *CLAIM),
    "`check`, 10,000 × 20": against_build("plain-10000x20.xlsx", "check", "FILE", *CLAIM),
    "`audit`, 14 rows": against_build(None, "audit", "audited.xlsx"),
    "`audit`, 10,000 × 20": against_build("plain-10000x20.xlsx", "audit", "audited.xlsx"),
    "`audit`, 10,000 × 20, a quarter needing keys": against_build("awkward-10000x20.xlsx", "audit", "audited.xlsx"),
    "`audit`, 10,000 × 10 continuous": against_build("continuous-10000x10.xlsx", "audit", "audited.xlsx"),
    "`template calculator`": against_build(None, "template", "calculator"),
    "`exercise`, 100 copies": teaching(marking=False),
    "`grade`, 100 copies": teaching(marking=True),
    "Recalculating in LibreOffice, 10,000 × 20": ("the data alone", recalculation),
}


def main(words):
    def wanted(name):
        return not words or any(word in name for word in words)

    print("| Command | Time | Memory | Beside | Time | Memory | Speed |\n| --- | --: | --: | --- | --: | --: | --: |")
    for name, (beside, commands) in ROWS.items():
        if wanted(name):
            (ours, memory), (theirs, other) = side_by_side(*commands())
            cells = (name, f"{ours:.2f} s", f"{memory:.0f} MB", beside, f"{theirs:.2f} s", f"{other:.0f} MB")
            print("|", " | ".join(cells), f"| {theirs / ours:.2f}× |", flush=True)
    if wanted("library"):
        print("\n| In process | Time | Beside | Time | Speed |\n| --- | --: | --- | --: | --: |")
        command = [PYTHON, HERE / "library.py", TENNIS, table("plain-10000x20.xlsx")]
        for line in subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines():
            name, ours, beside, theirs = json.loads(line)
            print(f"| {name} | {ours:.3f} s | {beside} | {theirs:.3f} s | {theirs / ours:.2f}× |")


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # both sides run from compiled modules
    CACHE.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(sys.argv[1:])
