"""Every case of the zoo earns every mark, and keeps its verdict and its first cause."""

import os
import sys
from pathlib import Path

import mindspore  # noqa: F401  (at collection, for tests/conftest.py)
import msgspec
import pytest
import yaml

from pytest_accuracy import Accuracy, AccuracyError, Pair
from pytest_accuracy.results.report import summarise

ZOO = Path(__file__).parents[1] / "benchmarks/zoo"
sys.path.insert(0, str(ZOO))

from cases import read_cases  # noqa: E402
from score import judge  # noqa: E402

# Training the two transformers takes minutes, so `make zoo` runs those cases, but for these.
TRAINED_TRANSFORMERS = ("encoder-right-training", "labels-not-shifted", "adam-eps")
CASES = [
    case
    for case in read_cases(ZOO)
    if os.environ.get("ALL_CASES")
    or case.test == "forward"
    or case.model.name == "convnet"
    or case.id in TRAINED_TRANSFORMERS
]
FIRST_CAUSES = yaml.safe_load(Path(__file__).with_name("zoo_first_causes.yaml").read_bytes())
# These need new lines, or edits in two places, so the baseline's values only locate them.
LOCATED = (
    "accumulation-averages-the-means",
    "labels-and-logits-both-uncut",
    "padding-not-ignored",
    "schedule-never-stepped",
)
KNOWN_MISSES = {name: ["validated"] for name in LOCATED}


def check(case, baseline, port):
    accuracy = Accuracy(baseline=baseline.build, target=port.build)
    try:
        if case.test == "forward":
            return accuracy.compare(**baseline.inputs())
        return accuracy.train(
            baseline.batches(),
            optimizer=Pair(baseline.optimizer, port.optimizer),
            step=Pair(baseline.step, port.step),
        )
    except AccuracyError as error:
        return error.result


def in_brief(result):
    """The verdict, and the first cause's status, kind, module and line."""
    first = [
        f"{cause.status} {cause.kind} {cause.modules[0] or '-'} {Path(cause.source or '-').name}"
        for cause in result.root_causes[:1]
    ]
    return " ".join([result.verdict, *first])


@pytest.mark.parametrize("case", CASES, ids=[case.id for case in CASES])
@pytest.mark.sampled
def test_case(case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    case.write(tmp_path)
    result = check(case, *(case.load(tmp_path, side) for side in ("baseline", "port")))
    marks = judge(case, msgspec.to_builtins(summarise(case.id, [result])))
    missed = [mark for mark, holds in marks.items() if not holds]
    assert missed == KNOWN_MISSES.get(case.id, []), [c.summary for c in result.root_causes]
    assert in_brief(result) == FIRST_CAUSES[case.id]
