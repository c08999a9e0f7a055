"""`accuracy.finetune`."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from pytest_accuracy.checks.context import Context
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.finetuning import Finetuning


def finetune(
    context: Context,
    path: str | PathLike[str],
    /,
    *,
    version: str | None = None,
    metric: str | None = None,
    goal: float | None = None,
    columns: Mapping[str, str] | None = None,
) -> Finetuning:
    """Diagnoses a task folder, a Trainer's output folder or one log, and fails on any symptom.

    `metric` and `goal` take the place of the success criteria in task.yaml. `columns` gives the
    role of a log's column, where its name does not.
    """
    # Imported here, so that a test run without this check does not load them.
    from pytest_accuracy.checks.finetuning.diagnosis import diagnose_run
    from pytest_accuracy.checks.finetuning.logs.names import Naming
    from pytest_accuracy.checks.finetuning.metric_names import metric_name
    from pytest_accuracy.checks.finetuning.reading.fields import finite_number
    from pytest_accuracy.checks.finetuning.reading.folder import read_run

    naming = Naming(columns)
    run = read_run(Path(path), None if version is None else str(version), naming)
    naming.require_matches()
    if metric is not None:
        # The task's threshold was set for its own metric.
        if run.task.metric not in (None, metric_name(metric)):
            run.task.goal = None
        run.task.metric = metric_name(metric)
    if goal is not None:
        run.task.goal = finite_number(goal, "goal")
        if run.task.goal is None:
            raise CannotCheck(say("finetuning.bad_goal", goal=goal))
    if metric is not None and run.score is None and run.goal is None:
        known = ", ".join(run.metric_names) or say("finetuning.none")
        raise CannotCheck(say("finetuning.unknown_metric", path=path, metric=metric, known=known))
    return diagnose_run(run, context.settings)
