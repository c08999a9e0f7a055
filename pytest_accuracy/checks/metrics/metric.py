"""`accuracy.metric`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.metrics import of_files
from pytest_accuracy.checks.metrics.gate import Direction, Gate, Limit
from pytest_accuracy.checks.metrics.measurement import as_scores, of_values
from pytest_accuracy.checks.metrics.recorded import against_recording
from pytest_accuracy.checks.metrics.result import scored_result
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.metrics import Metrics
from pytest_accuracy.results.recording import RecordingUse
from pytest_accuracy.settings import Pair


def metric(
    context: Context,
    /,
    name: str,
    value: Any,
    *,
    margin: Limit = None,
    goal: Limit = None,
    higher_is_better: Direction = None,
    slices: Any = None,
    columns: Mapping[str, str] | None = None,
) -> Metrics:
    """Fails if the target's score is worse by more than chance and by more than `margin`.

    `value` is a Pair, or one value to hold against `goal` or its recording. A value is a number,
    an array with a score for each sample, a dictionary of several such metrics, or in a Pair the
    path of a metric file. `slices` gives each sample's slice, or several by name. `columns` gives
    the role of a file's column, where the file leaves it in doubt.
    """
    if not isinstance(name, str):
        raise CannotCheck(say("metrics.name_first"))
    gate = Gate(margin=margin, goal=goal, higher_is_better=higher_is_better)
    recording = None
    halves = (value.baseline, value.target) if isinstance(value, Pair) else (None,)
    are_files = all(isinstance(half, str | os.PathLike) for half in halves)
    if columns is not None and not are_files:
        raise CannotCheck(say("metrics.columns_without_files"))
    if not isinstance(value, Pair):
        after = _by_name(name, value)
        before, recording = _recorded(context, name, after, has_goal=goal is not None)
    elif are_files:
        # The marker's `ignore` names modules, not metrics.
        settings = context.settings.using(ignore=())
        return of_files.compare(Path(value.baseline), Path(value.target), settings, gate, columns)
    else:
        before, after = _by_name(name, value.baseline), _by_name(name, value.target)
        given = [{key for key, v in side.items() if v is not None} for side in (before, after)]
        if lacking := sorted(given[0] ^ given[1]):
            raise CannotCheck(say("metrics.one_sided_value", name=lacking[0]))
    measurements = [of_values(key, before.get(key), after[key]) for key in after]
    if slices is not None:
        for measurement in measurements:
            measurement.slices = slices if isinstance(slices, Mapping) else {"slice": slices}
    result = scored_result(Metrics, gate.judge(measurements))
    result.recording = recording
    return result


def _by_name(name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        return {name: value}
    if not value:
        raise CannotCheck(say("metrics.empty_dictionary", name=name))
    return {f"{name}/{key}": item for key, item in value.items()}


def _recorded(
    context: Context, name: str, values: Mapping[str, Any], has_goal: bool
) -> tuple[dict[str, Any], RecordingUse | None]:
    scores = {
        key: as_scores(value, say("metrics.targets_metric", name=key))
        for key, value in values.items()
    }
    is_finite = all(np.isfinite(each).all() for each in scores.values())
    # A NaN fails with no baseline, and must never become one.
    if context.recordings.folder is None or (context.recordings.is_recording and not is_finite):
        return {}, None
    before, use = against_recording(context, name, scores, required=is_finite and not has_goal)
    return before or {}, use
