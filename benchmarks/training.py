"""Trains the zoo's right ports for many steps, and prints how near each rung came to its limit."""

from __future__ import annotations

import argparse
import itertools
import re
import sys
import tempfile
from pathlib import Path

import mindspore

from pytest_accuracy import Accuracy, AccuracyError, Pair

ZOO = Path(__file__).parent / "zoo"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-k", default="right-training", help="cases whose id matches this pattern")
    parser.add_argument("--steps", type=int, default=200)
    options = parser.parse_args()
    sys.path.insert(0, str(ZOO))
    from cases import read_cases

    mindspore.runtime.launch_blocking()  # Its queue is slow for operations this small.
    verdicts = []
    with tempfile.TemporaryDirectory() as folder:
        for case in (each for each in read_cases(ZOO) if re.search(options.k, each.id)):
            case.write(Path(folder))
            baseline, port = (case.load(Path(folder), side) for side in ("baseline", "port"))
            try:
                result = Accuracy(baseline=baseline.build, target=port.build).train(
                    itertools.cycle(baseline.batches()),
                    optimizer=Pair(baseline.optimizer, port.optimizer),
                    step=Pair(baseline.step, port.step),
                    steps=options.steps,
                )
            except AccuracyError as error:
                print(error)
                result = error.result
            shares = (f"{r.name} {r.error / r.limit:.2f}" for r in result.rungs if r.limit)
            print(f"{case.id}: {result.verdict}; of its limit: {', '.join(shares)}", flush=True)
            verdicts.append(result.verdict)
    return int(set(verdicts) != {"pass"})


if __name__ == "__main__":
    sys.exit(main())
