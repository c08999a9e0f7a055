"""Plants each fault, trains, diagnoses, follows the first advice, and trains again.

    python benchmarks/finetuning/run.py WORDNET_FOLDER RUNS_FOLDER

Versions that are trained already are kept, so a second call only diagnoses.
"""

import argparse
import contextlib
import json
import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score
from tasks import CASES, LABELS, write_task

from pytest_accuracy.cli import main as command


def results(folder, version, seed):
    path = folder / f"benchmarks/results/{version}_results.json"
    if not path.exists():
        from train import evaluate, train

        if not (folder / f"models/adapter/{version}/adapter_config.json").exists():
            train(folder, version, seed)
        evaluate(folder, version)
    return json.loads(path.read_text(encoding="utf-8"))


def gain(before, after):
    """In macro-F1, with its 95% interval from resampling the test rows that both were given."""
    expected, old, new = (
        np.array([LABELS.index(row[key]) for row in scores["predictions"]])
        for scores, key in ((before, "expected"), (before, "prediction"), (after, "prediction"))
    )
    draws = np.random.default_rng(0).integers(len(expected), size=(300, len(expected)))
    gains = [
        f1_score(expected[rows], new[rows], average="macro")
        - f1_score(expected[rows], old[rows], average="macro")
        for rows in draws
    ]
    return f"{after['macro_f1'] - before['macro_f1']:+.3f} ± {1.96 * np.std(gains):.3f}"


def diagnose(folder, *flags):
    out = folder.with_suffix(".out")
    command(["diagnose", str(folder), "--out", str(out), *flags])
    return json.loads((out / "report.json").read_text(encoding="utf-8"))["tests"][0]["checks"][0]


def measure(name, options):
    folder, case = options.runs / name, CASES[name]
    if not folder.exists():
        write_task(folder, case, options.wordnet, options.seed)
    before = results(folder, "v1", options.seed)
    fix = [] if (folder / "versions/v2").exists() else ["--fix", "--yes"]
    check = diagnose(folder, *fix)
    first = next((cause["kind"] for cause in check["root_causes"]), None)
    row = {
        "run": name,
        "symptoms": ", ".join(symptom["kind"] for symptom in check["symptoms"]) or "none",
        "first cause": f"{first or 'none'} ({'right' if first == case.cause else 'WRONG'})",
        "first advice": check["advice"][0]["steps"][0]["en"] if check["advice"] else "",
        "macro-F1": f"{before['macro_f1']:.3f}",
        "expected gain": check["advice"][0]["gain_basis"]["en"] if check["advice"] else "",
        "gain": "",
    }
    if (folder / "versions/v2").exists():
        after = results(folder, "v2", options.seed)
        row["macro-F1"] += f" → {after['macro_f1']:.3f}"
        row["gain"] = gain(before, after)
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
