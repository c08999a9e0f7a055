"""Scores the zoo from recordings, as on two machines that each have one framework.

The first run records the baselines with MindSpore unimportable. The second compares the ports
with those recordings, with torch unimportable.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from cases import Case, read_cases
from score import Json, judge

TEST = """\
from pathlib import Path

import numpy as np
import pytest

from pytest_accuracy import Pair

GIVEN = [dict(np.load(file)) for file in sorted(Path(__file__).parent.glob("given-*.npz"))]


@pytest.mark.accuracy(baseline="{0}.baseline:build", target="{0}.port:build")
def test_port(accuracy):
    {1}
"""
CHECKS = {
    "forward": "accuracy.compare(**GIVEN[0])",
    "training": """accuracy.train(
        GIVEN,
        optimizer=Pair("{0}.baseline:optimizer", "{0}.port:optimizer"),
        step=Pair("{0}.baseline:step", "{0}.port:step"),
    )""",
}
# MindSpore's threads spin between tiny operations, which makes them many times slower.
CONFTEST = """\
import contextlib

with contextlib.suppress(ImportError):
    import mindspore

    mindspore.runtime.launch_blocking()
"""
WITHOUT = "import sys, pytest; sys.modules[sys.argv.pop(1)] = None; sys.exit(pytest.main())"


def write(case: Case, root: Path) -> None:
    case.write(root)
    baseline, folder = case.load(root, "baseline"), root / case.package
    given = [baseline.inputs()] if case.test == "forward" else baseline.batches()
    for number, arrays in enumerate(given):
        np.savez(folder / f"given-{number:03}.npz", **arrays)
    check = CHECKS[case.test].format(case.package)
    (folder / "test_port.py").write_text(TEST.format(case.package, check))


def run_without(framework: str, root: Path, *arguments: str) -> dict[str, Json]:
    started = time.monotonic()
    with (root / f"without-{framework}.log").open("w") as log:
        command = [sys.executable, "-c", WITHOUT, framework, *arguments]
        subprocess.run(command, cwd=root, stdout=log, stderr=log, check=False)
    print(f"pytest {' '.join(arguments)}: {time.monotonic() - started:.0f} s", flush=True)
    tests = json.loads((root / "out/report.json").read_text())["tests"]
    return {test["nodeid"].split("/")[0]: test for test in tests}


def score(cases: list[Case], root: Path, compact: bool) -> dict[str, list[bool]]:
    for case in cases:
        write(case, root)
    (root / "pytest.ini").write_text("[pytest]\n")
    (root / "conftest.py").write_text(CONFTEST)
    run_without("mindspore", root, "--accuracy-record", *["--accuracy-compact"] * compact)
    sizes = [
        sum(file.stat().st_size for file in folder.rglob("*.*")) / 1e6
        for folder in (root / "baselines").glob("*/")
    ]
    print(f"recordings: median {np.median(sizes):.2f} MB, largest {max(sizes):.2f} MB")
    tests = run_without("torch", root, "--accuracy-baseline=recorded")
    totals: dict[str, list[bool]] = defaultdict(list)
    for case in cases:
        marks = judge(case, tests.get(case.package, {}))
        for name, held in marks.items():
            totals[name].append(held)
        if missed := [name for name, held in marks.items() if not held]:
            print(f"{case.package} {case.id}: not {', '.join(missed)}")
    return totals


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--zoo", type=Path, default=Path(__file__).parent)
    parser.add_argument("--test", choices=list(CHECKS), default="forward")
    parser.add_argument("-k", default="", help="only cases whose id matches this pattern")
    parser.add_argument("--compact", action="store_true", help="use compact recordings")
    parser.add_argument("--keep", type=Path, help="a new folder to leave cases and reports in")
    options = parser.parse_args()
    cases = [
        case
        for case in read_cases(options.zoo)
        if case.test == options.test and re.search(options.k, case.id)
    ]
    with tempfile.TemporaryDirectory() as folder:
        totals = score(cases, (options.keep or Path(folder)).resolve(), options.compact)
    print(", ".join(f"{name} {sum(held)}/{len(held)}" for name, held in totals.items()))
    needs = {"quiet": 1.0} if options.compact else {"quiet": 1.0, "detected": 1.0, "located": 0.9}
    return int(any(sum(totals[n]) < share * len(totals[n]) for n, share in needs.items()))


if __name__ == "__main__":
    sys.exit(main())
