"""Every forward case of the zoo earns every mark."""

import sys
from pathlib import Path

import mindspore  # noqa: F401  (at collection, for tests/conftest.py)
import msgspec
import pytest

from pytest_accuracy.results.report import summarise
from tests.compare.checking import compare

ZOO = Path(__file__).parents[2] / "benchmarks/zoo"
sys.path.insert(0, str(ZOO))

from cases import read_cases  # noqa: E402
from score import judge  # noqa: E402

CASES = [case for case in read_cases(ZOO) if case.test == "forward"]
# No experiment reorders the layers, so that cause is only suspected.
KNOWN_MISSES = {"layers-run-in-reverse": ["validated"]}


@pytest.mark.parametrize("case", CASES, ids=[case.id for case in CASES])
def test_case(case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    case.write(tmp_path)
    baseline, port = (case.load(tmp_path, side) for side in ("baseline", "port"))
    result = compare(baseline.build, port.build, named=baseline.inputs())
    marks = judge(case, msgspec.to_builtins(summarise(case.id, [result])))
    missed = [mark for mark, holds in marks.items() if not holds]
    assert missed == KNOWN_MISSES.get(case.id, []), [c.summary for c in result.root_causes]
