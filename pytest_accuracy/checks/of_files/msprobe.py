"""`pytest-accuracy compare` on two msProbe dumps."""

from __future__ import annotations

from pathlib import Path

from pytest_accuracy.checks.of_files.several import first_that_differs
from pytest_accuracy.diagnosis.stored.free_runs import conclude
from pytest_accuracy.measuring.free_runs import FreeRuns
from pytest_accuracy.recordings.foreign.msprobe import find_dumps, read_dump
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.settings import Settings

LACKS = (
    "A dump holds no constructor arguments, no rounding floors and no entry for the model itself, "
    "so limits are estimated, and code after the last layer is not compared."
)
ONLY_STATISTICS = (
    "Only extremes, means and norms were dumped. They miss faint faults and reordered values; "
    "dump with the task 'tensor' to see those."
)


def recognises(path: Path) -> bool:
    return bool(find_dumps(path))


def compare(baseline: Path, target: Path, settings: Settings) -> Comparison:
    def compare_two(before: Path, after: Path) -> Comparison:
        runs = FreeRuns(read_dump(before), read_dump(after), settings)
        result = conclude(runs)
        result.notes += [LACKS, ONLY_STATISTICS] if runs.is_summarised else [LACKS]
        return result

    return first_that_differs(find_dumps(baseline), find_dumps(target), compare_two, "dump")
