"""Writing down a cause that lies around the model: in its inputs, its decoding or its scoring."""

from __future__ import annotations

import functools
import inspect
import linecache
import os
from collections.abc import Sequence
from typing import Any, Protocol

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.metrics.streaming.batches import Inputs
from pytest_accuracy.results.causes import Fix, RootCause, Status, Values, shorten
from pytest_accuracy.results.check import Check, Divergence
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.runtimes import tree
from pytest_accuracy.runtimes.frames import Place

_CONFIDENCE = {"validated": 0.95, "suspected": 0.5, "refuted": 0.05}


class Diagnoser(Protocol):
    def compare(self, baseline: Inputs, target: Inputs) -> Comparison:
        """Layer by layer, with each side's own arguments."""

    def locate(self, cause: RootCause, place: Place | None) -> RootCause:
        """Gives the cause its source and excerpt."""


def cause(status: Status, *, summary: str, hint: str, **fields: Any) -> RootCause:
    return RootCause(
        status=status,
        confidence=_CONFIDENCE[status],
        summary=shorten(summary),
        fix=None if status == "refuted" else Fix(hint=hint),
        **fields,
    )


def set_causes(result: Check, causes: Sequence[RootCause]) -> None:
    """`causes` come in the order of the data's flow, and are ranked by their proof."""
    result.root_causes = sorted(causes, key=lambda each: list(_CONFIDENCE).index(each.status))
    for rank, each in enumerate(result.root_causes, 1):
        each.rank = rank
    if first := next((each for each in causes if each.status != "refuted"), None):
        result.first_divergence = Divergence(
            stage=first.stage,
            module=next(iter(first.modules), None),
            target_module=next(iter(first.target_modules), None),
            source=first.source,
        )


def adopt(result: Check, comparison: Comparison) -> list[RootCause]:
    """Moves what a layer-wise comparison found up into the check that asked for it."""
    if problem := comparison.problem:
        raise CannotCheck(problem.message)
    causes, comparison.root_causes = comparison.root_causes, []
    result.files, comparison.files = result.files | comparison.files, {}
    result.baseline, result.target = comparison.baseline, comparison.target
    result.symptoms += comparison.symptoms
    result.accepted += comparison.accepted
    result.notes += [note for note in comparison.notes if note not in result.notes]
    result.next_actions += comparison.next_actions
    return causes


def plain_function(function: Any) -> Any:
    """The Python function behind a partial, a method, a decorator or a callable object."""
    while isinstance(function, functools.partial):
        function = function.func
    if callable(function) and not inspect.isroutine(function):
        function = type(function).__call__
    function = inspect.unwrap(getattr(function, "__func__", function))
    return function if inspect.isfunction(function) else None


def place_in(function: Any, word: str | None = None) -> Place | None:
    """The first line of its body that has this word, or else the line that defines it."""
    if (function := plain_function(function)) is None:
        return None
    code = function.__code__
    body = sorted({line for _, _, line in code.co_lines() if line and line > code.co_firstlineno})
    having = (line for line in body if word and word in linecache.getline(code.co_filename, line))
    return Place(os.path.abspath(code.co_filename), next(having, code.co_firstlineno))


def differing_settings(baseline: Any, target: Any) -> list[Values]:
    """Plain values that two functions or objects hold under the same name, and that differ."""
    before, after = _settings(baseline), _settings(target)
    return [
        Values(name=name, baseline=repr(value)[:80], target=repr(after[name])[:80])
        for name, value in before.items()
        if after.get(name, value) != value
    ]


def _settings(holder: Any) -> dict[str, Any]:
    held = dict(getattr(holder, "keywords", {}))
    if function := plain_function(holder):
        used = inspect.getclosurevars(function)
        held = {**used.globals, **used.nonlocals, **held}
    found: dict[str, Any] = {}
    # One level down are the settings of a tokenizer or an image processor that it calls.
    for value in (getattr(holder, "__self__", holder), *held.values()):
        if not (inspect.ismodule(value) or inspect.isclass(value)):
            found |= getattr(value, "__dict__", {})
    return {
        name: value
        for name, value in (found | held).items()
        if tree.is_plain(value) and not name.startswith("_") and "path" not in name
    }
