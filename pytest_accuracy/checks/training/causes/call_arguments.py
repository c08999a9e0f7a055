"""Another argument for a call that the user's training code makes, and where it is written."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pytest_accuracy.checks.training.fault import TrainingFault, as_written, differs, spelled
from pytest_accuracy.checks.validation import function_around
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Stage, Values
from pytest_accuracy.source import origins
from pytest_accuracy.source.files import Sources, Written
from pytest_accuracy.source.origins import ArgumentChange
from pytest_accuracy.source.syntax import callee_name, has_unpacking
from pytest_accuracy.traces.changes import Change, EditSource
from pytest_accuracy.traces.code import Callee, Place
from pytest_accuracy.traces.steps import Use
from pytest_accuracy.traces.training import CallWith


def find_call(sources: Sources, place: Place, name: str) -> Written | None:
    """The call at this line, or else the only one in its function or its file.

    A layer is built before it is called.
    """
    if (file := sources.file(place.file)) is None:
        return None
    calls = (node for node in ast.walk(file.tree) if isinstance(node, ast.Call))
    named = [call for call in calls if callee_name(call) == name]
    here = [call for call in named if call.lineno <= place.line <= (call.end_lineno or 0)]
    function = file.function_at(place.line)
    found = here or [call for call in named if file.function_at(call.lineno) is function] or named
    return Written(file, found[0]) if len(found) == 1 else None


def where_written(
    sources: Sources, places: Sequence[Place], callee: Callee, values: Mapping[str, Any]
) -> ArgumentChange:
    """`places` are the line of the call and those of its callers."""
    found = find_call(sources, places[0], callee.name) if places else None
    if found is None or not isinstance(call := found.node, ast.Call):
        return ArgumentChange(list(places[:1]), [], is_written=True)
    texts = {name: spelled(value) for name, value in values.items()}
    change = origins.change_arguments(
        sources, found.file, call, list(callee.defaults), texts, places[1:]
    )
    is_written = change.is_written or has_unpacking(call)
    return replace(change, places=change.places or [found.place], is_written=is_written)


def other_argument(
    fault: TrainingFault, use: Use, name: str, value: Any, stage: Stage
) -> Hypothesis:
    assert use.callee is not None
    old, new = spelled(use.settings.get(name)), spelled(value)
    written = where_written(fault.sources, [use.place], use.callee, {name: value})
    default = "" if written.is_written else say("common.by_default")
    said: dict[str, Any] = {"label": f"{name}={new}", "edits": written.edits}
    change: Change = CallWith(use.callee, {name: as_written(value)}, **said)
    # That changes every call of the function, so the edit itself is run where it can be.
    for edit in [] if written.constant else written.edits:
        if function := function_around(fault.lab, edit, fault.target_step.functions):
            change = EditSource(function, **said)
    return Hypothesis(
        kind="function_argument",
        mistake=(use.name, name, old, new),
        domain="api_parameters",
        stage=stage,
        summary=say(
            "training.argument_differs",
            function=use.name,
            name=name,
            old=old,
            default=default,
            new=new,
        ),
        hint=say("training.pass_setting", arguments=change.label, function=use.name),
        changes=[change],
        places=written.places,
        operator=use.name,
        values=[Values(name=name, baseline=new, target=old, is_default=not written.is_written)],
    )


def takes(use: Use, name: str) -> bool:
    return use.callee is not None and name in use.callee.defaults


def other_arguments(
    fault: TrainingFault, baseline: Use, target: Use, stage: Stage
) -> Iterator[Hypothesis]:
    for name, value in baseline.settings.items():
        if takes(target, name) and differs(value, target.settings.get(name, value)):
            yield other_argument(fault, target, name, value, stage)
