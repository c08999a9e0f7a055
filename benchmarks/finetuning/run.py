"""Plants each fault, trains, diagnoses, follows the first advice, and trains again.

    python benchmarks/finetuning/run.py WORDNET_FOLDER RUNS_FOLDER

Versions that are trained already are kept, so a second call only diagnoses.
"""

import argparse
import contextlib
import json
import sys
from pathlib import Path

from tasks import CASES, write_task

from pytest_accuracy.cli import main as command


def score(folder, version, seed):
    results = folder / f"benchmarks/results/{version}_results.json"
    if not results.exists():
        from train import train

        train(folder, version, seed)
    return json.loads(results.read_text(encoding="utf-8"))["macro_f1"]


def diagnose(folder, *flags):
    out = folder.with_suffix(".out")
    command(["diagnose", str(folder), "--out", str(out), *flags])
    return json.loads((out / "report.json").read_text(encoding="utf-8"))["tests"][0]["checks"][0]


def measure(name, options):
    folder, case = options.runs / name, CASES[name]
    if not folder.exists():
        write_task(folder, case, options.wordnet, options.seed)
    before = score(folder, "v1", options.seed)
    fix = [] if (folder / "versions/v2").exists() else ["--fix", "--yes"]
    check = diagnose(folder, *fix)
    first = next((cause["kind"] for cause in check["root_causes"]), None)
    row = {
        "run": name,
        "symptoms": ", ".join(symptom["kind"] for symptom in check["symptoms"]) or "none",
        "first cause": f"{first or 'none'} ({'right' if first == case.cause else 'WRONG'})",
        "first advice": check["advice"][0]["steps"][0]["en"] if check["advice"] else "",
        "macro-F1": f"{before:.3f}",
    }
    if (folder / "versions/v2").exists():
        row["macro-F1"] += f" → {score(folder, 'v2', options.seed):.3f}"
    if suspects := {suspect["line"] for suspect in check["suspect_rows"]}:
        flipped = set(json.loads(folder.with_suffix(".flipped.json").read_text()))
        row["first advice"] += f" ({len(suspects & flipped)} are among the {len(flipped)} flipped.)"
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("wordnet", type=Path, help="the folder that holds WordNet's data.noun")
    parser.add_argument("runs", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    options = parser.parse_args()
    with contextlib.redirect_stdout(sys.stderr):
        rows = [measure(name, options) for name in options.only]
    for cells in (rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)):
        print(f"| {' | '.join(cells)} |")
    return any("WRONG" in row["first cause"] for row in rows)


if __name__ == "__main__":
    sys.exit(main())
