"""`pytest-accuracy compare` on two msProbe dumps."""

from __future__ import annotations

from pathlib import Path

from pytest_accuracy.checks.forward.judging import compare_runners
from pytest_accuracy.checks.several_files import first_that_differs
from pytest_accuracy.messages import say
from pytest_accuracy.recordings.foreign.msprobe import find_dumps, read_dump
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.settings import Settings
from pytest_accuracy.traces.runner import Ability


def recognises(path: Path) -> bool:
    return bool(find_dumps(path))


def compare(baseline: Path, target: Path, settings: Settings) -> Comparison:
    def compare_two(before: Path, after: Path) -> Comparison:
        runners = read_dump(before, "baseline"), read_dump(after, "target")
        result = compare_runners(*runners, settings)
        result.notes.append(say("forward.dump_limits"))
        if not all(each.can(Ability.TENSORS) for each in runners):
            result.notes.append(say("forward.only_statistics"))
        return result

    return first_that_differs(find_dumps(baseline), find_dumps(target), compare_two, "dump")
