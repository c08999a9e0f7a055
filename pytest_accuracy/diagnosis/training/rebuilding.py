"""Has the user's factory build its optimizer with other settings, parameters or class."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

from pytest_accuracy.catalogue import optimizers
from pytest_accuracy.diagnosis.hypothesis import attributes_set
from pytest_accuracy.diagnosis.training.calls import bound, routed
from pytest_accuracy.diagnosis.training.inquiry import Fault

ByPath = Mapping[str, Any]


@dataclass
class Rebuilding:
    """Several changes may be under test at once, so one of these holds them all."""

    fault: Fault
    kind: type
    other: type | None = None
    values: dict[str, ByPath] = field(default_factory=dict)
    """For a setting in torch's terms, its value for each parameter."""
    members: ByPath = field(default_factory=dict)
    """Parameters to add (True) or to leave out."""
    is_active: bool = False

    def __post_init__(self) -> None:
        self._weights = self.fault.stride.trainer.weights
        self._paths = {id(weight.tensor): path for path, weight in self._weights.items()}
        self._history = [ours for _, ours in self.fault.inquiry.history]

    @contextmanager
    def changed(self, **changes: Any) -> Iterator[None]:
        with ExitStack() as stack:
            if "values" in changes:
                changes["values"] = self.values | changes["values"]
            if "other" in changes:  # The new class may not understand the schedule.
                stack.enter_context(attributes_set(self.fault.bench, rates=self._own_rates))
            for path in (path for path, is_in in changes.get("members", {}).items() if is_in):
                tensor = self._weights[path].tensor
                stack.callback(setattr, tensor, "requires_grad", tensor.requires_grad)
            if not self.is_active:
                stack.enter_context(routed(self.kind, self._build))
            with attributes_set(self, is_active=True, **changes):
                yield

    def _own_rates(self, step: Any) -> dict[str, float]:
        return {path: rule.settings["lr"] for path, rule in self._history[step.number - 1].items()}

    def _build(self, inner: Any, *args: Any, **kwargs: Any) -> Any:
        arguments = bound(self.kind, args, kwargs)
        given = list(arguments.pop(next(iter(arguments))))
        is_grouped = isinstance(given[0], dict)
        groups = self._groups(given if is_grouped else [{"params": given}])
        # A parameter that is added gets the baseline's settings.
        rules = self.fault.theirs.rules | self.fault.ours.rules
        wanted = {
            path: rules.get(path, next(iter(rules.values()))).settings
            | {name: values[path] for name, values in self.values.items() if path in values}
            for path in groups
        }
        kind, first = self.other or self.kind, next(iter(wanted.values()))
        changed = first if self.other else {name: first[name] for name in self.values}
        arguments = ({} if self.other else arguments) | optimizers.spell(kind, changed, first)
        build = functools.partial(inner, as_class=self.other)
        # MindSpore's nn optimizers take few settings in a group, and without one decay by name.
        uneven = {n for n in changed if any(each.get(n) != first[n] for each in wanted.values())}
        if not (is_grouped or uneven or self.other or "weight_decay" in changed):
            return build([group["params"][0] for group in groups.values()], **arguments)
        for path, group in groups.items():
            if self.other:
                groups[path] = group = {"params": group["params"]}
            own = {n: v for n, v in wanted[path].items() if n in uneven or n == "weight_decay"}
            overridden = group.keys() & optimizers.spell(kind, changed, first).keys()
            spelt = optimizers.spell(kind, wanted[path], {})
            group |= optimizers.spell(kind, own, wanted[path]) | {n: spelt[n] for n in overridden}
        return build(list(groups.values()), **arguments)

    def _groups(self, given: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
        """One for each parameter, which keeps the order that the step's gradients come in."""
        groups = {
            self._paths[id(tensor)]: group | {"params": [tensor]}
            for group in given
            for tensor in group.get("params", ())
        }
        for path, is_in in self.members.items():
            if is_in:
                self._weights[path].tensor.requires_grad = True
                groups.setdefault(path, {"params": [self._weights[path].tensor]})
            else:
                groups.pop(path, None)
        order = self._weights if self.members and len(given) == 1 else groups
        return {path: groups[path] for path in order if path in groups}
