"""Asks the plugin for its verdict on a pair."""

from __future__ import annotations

import traceback
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchmarks.generated.pairs import Pair
from benchmarks.generated.plain_runs import results
from benchmarks.generated.programs import SIDES
from benchmarks.generated.truth import Limit, differ
from pytest_accuracy import Accuracy, AccuracyError
from pytest_accuracy.checks.context import Context
from pytest_accuracy.recordings.folder import RecordingFolder
from pytest_accuracy.results.causes import RootCause
from pytest_accuracy.settings import Settings

DIAGNOSIS_SECONDS = 20.0
UNCHANGED = Limit(1e-6, 0)


@dataclass(frozen=True)
class Judgement:
    verdict: str
    """The plugin's, or `exception`, or `altered` if a passing check left a model changed."""
    text: str = ""
    causes: Sequence[RootCause] = ()


def judge(pair: Pair) -> Judgement:
    """Exceptions of ours reach here only while PYTEST_ACCURACY_RAISE_BUGS is set."""
    built: dict[str, Any] = {}
    try:
        _compare(pair, built)
    except AccuracyError as error:
        return Judgement(error.result.verdict, str(error), error.result.root_causes)
    except Exception:
        return Judgement("exception", traceback.format_exc(-6))
    if pair.program.calls == 1:
        calls = pair.program.inputs()
        for side, model in built.items():
            fresh = results(pair.model(side), calls)
            if differ(fresh, results(model, calls), fresh, calls, UNCHANGED):
                return Judgement("altered", f"After the check, the {side} gives other results.")
    return Judgement("pass")


def _compare(pair: Pair, built: dict[str, Any]) -> None:
    program = pair.program

    def factory(side: str) -> Any:
        return lambda: built.setdefault(side, pair.model(side))

    settings = Settings(
        **{side: factory(side) for side in SIDES},
        weights=program.weights,
        stateful=program.calls > 1,
        diagnosis_seconds=DIAGNOSIS_SECONDS * program.diagnosed,
        root=pair.folder,
    )
    if not program.recording:
        _each_call(pair, Context(settings))
        return
    # The baseline is recorded beside a copy of itself, so that the target is judged only once.
    alone = replace(settings, **{side: lambda: pair.model("baseline") for side in SIDES})
    recorder = _recordings(pair.folder, is_recording=True, form=program.recording)
    _each_call(pair, Context(alone, recordings=recorder))
    recorded = replace(settings, baseline_runtime="recorded")
    _each_call(pair, Context(recorded, recordings=_recordings(pair.folder)))


def _recordings(root: Path, **how: Any) -> RecordingFolder:
    return RecordingFolder(root / "baselines", "test_pair.py::test_pair", root, **how)


def _each_call(pair: Pair, context: Context) -> None:
    accuracy = Accuracy._within(context)
    for call in pair.program.inputs():
        accuracy.compare(**call)
