"""Measures what a check costs. Each part runs in a process of its own; name some to run only those.

python benchmarks/speed/run.py [checks loops train msprobe depth workers memory leak steadiness]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import cycle, islice
from pathlib import Path

os.environ.setdefault("GLOG_v", "3")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # Threads that wait would count as CPU time.

import memory
import peer
from pairs import FAULTS, ZOO, built, check, encoder, plain_passes, plain_steps, size_of, timed


def checks(folder):
    """A passing check and four failing ones, against one plain pass of each model."""
    from pytest_accuracy.report import write_reports
    from pytest_accuracy.results.report import Report, summarise

    check(*built(encoder("line", 64, 4, 1, 16), folder))  # Imports are not counted.
    for fault in FAULTS:
        pair = built(encoder(fault), folder)
        plain, _ = timed(lambda pair=pair: plain_passes(*pair))
        seconds, result = timed(lambda pair=pair: check(*pair), repeats=1)
        write_reports(Report(tests=[summarise(fault, [result])]), folder / fault, "en")
        print(
            f"{fault}: {result.verdict} in {seconds:.1f} s, {seconds / plain:.1f} times the plain "
            f"passes ({plain:.2f} s); wrote {size_of(folder / fault) / 1e6:.2f} MB",
            flush=True,
        )


def loops(folder):
    from loops import Right, Wrong, loop

    check(*loop(Wrong, 3))  # Imports are not counted.
    pair = loop(Right, 1000)
    plain, _ = timed(lambda: plain_passes(*pair))
    seconds, result = timed(lambda: check(*pair))
    print(f"1,000 steps: {result.verdict} in {seconds:.2f} s, {seconds / plain:.0f} times plain")
    (few, _), (many, result) = (timed(partial(check, *loop(Wrong, n)), 1) for n in (20, 200))
    print(
        f"a wrong line, {result.root_causes[0].status}: 20 steps {few:.2f} s, 200 {many:.2f} s: "
        f"{many / few:.1f} times"
    )


def train(folder, steps=10):
    from pytest_accuracy import Accuracy, Pair

    case = encoder("right", 256, 4, 4, 128)
    case.write(folder)
    sides = baseline, port = [case.load(folder, side) for side in ("baseline", "port")]
    batches = list(islice(cycle(baseline.batches()), steps))
    plain, _ = timed(lambda: plain_steps(*sides, batches), repeats=2)
    optimizer, step = Pair(baseline.optimizer, port.optimizer), Pair(baseline.step, port.step)
    accuracy = Accuracy(baseline=baseline.build, target=port.build)
    seconds, _ = timed(lambda: accuracy.train(batches, optimizer=optimizer, step=step), repeats=1)
    print(f"{steps} steps: {seconds:.1f} s, {seconds / plain:.1f} times the plain steps")


def depth(folder):
    for weights in ("check", "copy"):
        pairs = (built(encoder("right", 64, 4, n, 16), folder / weights) for n in (12, 120))
        few, many = (timed(lambda p=pair, w=weights: check(*p, weights=w))[0] for pair in pairs)
        print(f"weights={weights}: 12 layers {few:.2f} s, 120 {many:.2f} s: {many / few:.1f} times")


PINNING = """
import os

if worker := os.environ.get("PYTEST_XDIST_WORKER"):
    os.sched_setaffinity(0, {sorted(os.sched_getaffinity(0))[int(worker[2:])]})
elif os.environ.get("PIN"):
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
"""
SUITE = """
import pytest
from . import baseline, port


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.accuracy(baseline=baseline.build, target=port.build)
def test_port(accuracy, seed):
    accuracy.compare(**baseline.inputs(seed))
"""


def workers(folder):
    """Whole pytest runs of 40 pairs, start-up included, each process pinned to one core."""
    case = encoder("right", 256, 4, 8, 128)
    case.write(folder)
    (folder / case.package / "test_port.py").write_text(SUITE)
    (folder / "conftest.py").write_text(PINNING)
    seconds = []
    for arguments, pin in ((["-n0"], "1"), (["-n2"], "")):
        start = time.perf_counter()
        command = [sys.executable, "-m", "pytest", "-q", *arguments]
        variables = os.environ | {"PIN": pin, "OMP_NUM_THREADS": "1"}
        subprocess.run(command, cwd=folder, env=variables, check=True, capture_output=True)
        seconds.append(time.perf_counter() - start)
    print(
        f"serial {seconds[0]:.0f} s, -n 2 {seconds[1]:.0f} s: {seconds[0] / seconds[1]:.2f} times"
    )


def steadiness(folder, seeds=50):
    """The zoo's right ports on fresh inputs, with 1, 2 and 4 threads in turn."""
    import torch
    from cases import read_cases

    runs, alarms, nearest = 0, [], 0.0
    for case in read_cases(ZOO):
        if case.test == "forward" and not case.expect:
            baseline, target, _ = built(case, folder)
            for seed in range(seeds):
                torch.set_num_threads(2 ** (seed % 3))
                result = check(baseline, target, case.load(folder, "baseline").inputs(seed))
                runs += 1
                alarms += [f"{case.id} seed {seed}"] * (result.verdict != "pass")
                rows = (row for row in result.layers if row.status == "ok" and row.limit)
                nearest = max(nearest, *(row.own_error / row.limit for row in rows))
    print(f"{len(alarms)} false alarms in {runs} checks {alarms}; at most {nearest:.2f} of a limit")


PARTS = {
    "checks": checks,
    "loops": loops,
    "train": train,
    "msprobe": peer.msprobe,
    "depth": depth,
    "workers": workers,
    "memory": memory.billion,
    "leak": memory.leak,
    "steadiness": steadiness,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), metavar="PART")
    parts = parser.parse_args().parts
    if len(parts) == 1:
        print(f"-- {parts[0]}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            PARTS[parts[0]](Path(folder))
    for part in parts if len(parts) > 1 else ():
        subprocess.run([sys.executable, __file__, part], check=True)


if __name__ == "__main__":
    main()
