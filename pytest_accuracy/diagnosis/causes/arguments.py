"""A built-in layer with other arguments than the baseline's, or another layer altogether."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager
from inspect import isfunction
from typing import Any

from pytest_accuracy.catalogue import layers
from pytest_accuracy.diagnosis import origins, repro, triage
from pytest_accuracy.diagnosis.case import Case
from pytest_accuracy.diagnosis.hypothesis import Hypothesis, Mend, attributes_set
from pytest_accuracy.diagnosis.sources import Written
from pytest_accuracy.pairing.links import role
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import source_text
from pytest_accuracy.runtimes.signatures import constructor_defaults
from pytest_accuracy.runtimes.structure import Module, describe


def differences(case: Case) -> Iterator[Hypothesis]:
    for ours, theirs in _layers(case):
        kind = layers.kind_of(ours)
        if kind != layers.kind_of(theirs):
            if theirs.builtin and (other := _other_layer(case, ours, theirs)):
                yield other
            continue
        differing = layers.differing_arguments(theirs, ours)
        group = _Rebuilding(case, ours, theirs)
        for name, (wanted, _) in differing.items():
            changes = layers.spell(kind, ours, name, wanted)
            changes = {
                n: v for n, v in changes.items() if layers.simplest(ours.settings.get(n)) != v
            }
            if changes:
                yield _changed(case, group, changes, _spelled({name: wanted}), differing[name])


def guesses(case: Case) -> Iterator[Hypothesis]:
    """For an argument that the catalogue does not know: each of the baseline's values in turn."""
    for ours, theirs in _layers(case):
        known = dict(theirs.settings)
        for operation in case.baseline_operations[:200]:
            known |= {f"{operation.word}'s {n}": v for n, v in operation.scalars.items()}
        same: Set[tuple[str, Any]] = (
            layers.in_torch_terms(theirs).items() & layers.in_torch_terms(ours).items()
        )
        # Equal to the baseline's is wrong for a layer that is fed in another layout.
        same = {each for each in same if each[0] != "batch_first"}
        for name, value in ours.settings.items():
            if (name, layers.simplest(value)) in same or name in layers.WITHOUT_EFFECT:
                continue
            for wanted, theirs_name in _alternatives(value, known).items():
                said = _spelled({theirs_name or f"acts as {name}": wanted})
                group = _Rebuilding(case, ours, theirs)
                yield _changed(case, group, {name: wanted}, said, (wanted, value))


def _layers(case: Case) -> Iterator[tuple[Module, Module]]:
    for module in case.modules:
        if module.builtin and not _is_container(module):
            yield module, case.lab.partners.get(module) or case.stretch.partners[0].module


def _is_container(module: Module) -> bool:
    return "container" in (module.builtin or "")


def _alternatives(value: Any, known: Mapping[str, Any]) -> dict[Any, str]:
    if isinstance(value, bool):
        return {not value: ""}
    found = {layers.simplest(each): name for name, each in known.items() if _is_hashable(each)}
    kinds = (int, tuple) if isinstance(value, int | tuple | None) else type(value)
    return {
        each: name
        for each, name in found.items()
        if isinstance(each, kinds) and not isinstance(each, bool) and each != layers.simplest(value)
        # A width as a kernel size would build a huge layer.
        and not (isinstance(each, int) and abs(each) > 64)
    }  # fmt: skip


def _is_hashable(value: Any) -> bool:
    return not isinstance(value, list | tuple) or not any(isinstance(v, list) for v in value)


class _Rebuilding:
    """MindSpore's layers ignore an attribute that is set later, so a new layer stands in."""

    def __init__(self, case: Case, ours: Module, theirs: Module) -> None:
        self.case, self.ours, self.theirs = case, ours, theirs
        self._active: dict[str, Any] = {}

    def mend(self, changes: Mapping[str, Any]) -> Mend:
        @contextmanager
        def mended() -> Iterator[None]:
            before = self._active
            self._active = before | dict(changes)  # Several arguments may be under test at once.
            try:
                with self.standing_in(type(self.ours.native), self.ours.settings | self._active):
                    yield
            finally:
                self._active = before

        return mended

    @contextmanager
    def standing_in(self, kind: type, arguments: Mapping[str, Any]) -> Iterator[None]:
        target, runtime = self.case.target, self.case.target.runtime
        with target.seeded(0):
            layer = kind(**{n: v for n, v in arguments.items() if n in constructor_defaults(kind)})
        with runtime.place(layer):
            old, theirs = _weights(self.ours), _weights(self.theirs)
            built = describe(runtime, layer)
            for key, weight in _weights(built.root).items():
                if source := old.get(key) or theirs.get(key):
                    array = source.value.read().reshape(weight.value.shape)
                    runtime.swap(weight.tensor, runtime.to_tensor(array, None, target.device))
            for module in built.modules:
                vars(module.native)["training"] = self.ours.native.training
            with attributes_set(self.ours.native, **self._parts(layer, built.root)):
                yield

    def _parts(self, layer: Any, built: Module) -> dict[str, Any]:
        """A layer that calls paired layers keeps those, since their tensors are being watched."""
        if not any(child in self.case.lab.called for child in self.ours.children):
            return {self.case.target.runtime.forward_method: layer}
        own = {n: v for n, v in vars(layer).items() if n in built.settings or isfunction(v)}
        known = {child.name: child.type for child in self.ours.children}
        others = (c for c in built.children if known.get(c.name) != c.type and not c.weights)
        return own | {child.name: child.native for child in others}


def _weights(root: Module) -> dict[object, Any]:
    return {
        (module.path.removeprefix(root.path).lstrip("."), role(weight)): weight
        for module in root.walk()
        for weight in module.weights
        if weight.kind != "constant"
    }


def _changed(
    case: Case, group: _Rebuilding, changes: dict[str, Any], said: str, values: tuple[Any, Any]
) -> Hypothesis:
    ours = group.ours
    old = _spelled({name: ours.settings.get(name) for name in changes})
    new = _spelled(changes)
    hypothesis = Hypothesis(
        kind="argument",
        mistake=(layers.kind_of(ours), *changes, *values),
        domain="api_parameters",
        summary="",
        hint=f"Pass {new} to {ours.type}.",
        change=new,
        mend=group.mend(changes),
        module=ours,
        operator=layers.kind_of(ours).lower(),
        is_unaffected=lambda other: (
            (other.type, other.built_at[:1]) != (ours.type, ours.built_at[:1])
            or changes.items() <= other.settings.items()
            or _wants(case, other) == _wants(case, ours)
        ),
        triage=triage.closed_by_arguments(new),
        repro=lambda: repro.of_layer(case, ours, changes),
    )
    is_default = _locate(case, ours, changes, hypothesis)
    theirs = said if said.startswith("acts") else f"has {said}"
    default = ", a default that the port never sets" if is_default else ""
    meaning = " (the tanh form)" if ours.settings.get("approximate") is True else ""
    hypothesis.summary = (
        f"{ours.type} has {old}{meaning}{default}; the baseline's {group.theirs.type} {theirs}."
    )
    hypothesis.values = [
        Values(
            name=name,
            baseline=source_text(value),
            target=source_text(ours.settings.get(name)),
            is_default=is_default,
        )
        for name, value in changes.items()
    ]
    return hypothesis


def _wants(case: Case, module: Module) -> object:
    """The same for a layer with the same wrong argument that does not show on these inputs."""
    theirs = case.lab.partners.get(module)
    return (theirs and layers.differing_arguments(theirs, module)) or module


def _locate(case: Case, ours: Module, changes: dict[str, Any], hypothesis: Hypothesis) -> bool:
    """Adds the lines and the edits. Returns whether the user never wrote the wrong value."""
    defaults = constructor_defaults(type(ours.native))
    is_default = all(
        layers.simplest(ours.settings.get(name)) == layers.simplest(defaults.get(name))
        for name in changes
    )
    hypothesis.places = ours.built_at[:1]
    file, calls = case.sources.constructor_calls(ours)
    if file is None or len(calls) != 1:
        return is_default
    texts = {name: source_text(value) for name, value in changes.items()}
    found = origins.change_arguments(
        case.sources,
        file,
        calls[0],
        list(defaults),
        texts,
        ours.built_at[1:],
        ours.settings.values(),
    )
    hypothesis.places, hypothesis.edits = found.places or hypothesis.places, found.edits
    if constant := found.constant:
        hypothesis.is_unaffected = lambda other: (
            _wants(case, other) == _wants(case, ours)
            or not origins.takes_value_from(case.sources, other, constant)
        )
    return is_default and not found.is_written


def _other_layer(case: Case, ours: Module, theirs: Module) -> Hypothesis | None:
    kind = layers.kind_of(theirs)
    name = layers.class_name(kind, ours)
    built = case.target.runtime.find(name)
    if built is None or case.lab.partners.get(ours) is not theirs:
        return None
    arguments: dict[str, Any] = {}
    for each, value in layers.in_torch_terms(theirs).items():
        arguments |= layers.spell(kind, ours, each, value)
    defaults = constructor_defaults(built)
    arguments = {n: v for n, v in arguments.items() if n in defaults and defaults[n] != v}
    new = f"{built.__name__}({_spelled(arguments)})"
    hypothesis = Hypothesis(
        kind="other_layer",
        mistake=(ours.type, theirs.type),
        domain="model",
        summary=f"The target has {layers.describe(ours)} where the baseline has "
        f"{layers.describe(theirs)}.",
        hint=f"Use {name}({_spelled(arguments)}).",
        change=new,
        mend=lambda: _Rebuilding(case, ours, theirs).standing_in(built, arguments),
        module=ours,
        places=ours.built_at[:1],
        values=[Values(name="layer", baseline=theirs.type, target=ours.type)],
        is_unaffected=lambda other: (
            (other.type, other.built_at[:1]) != (ours.type, ours.built_at[:1])
        ),
    )
    file, calls = case.sources.constructor_calls(ours)
    if file and calls and not ours.weights:
        namespace, dot, callee = file.quote(calls[0].func).rpartition(".")
        if dot and callee == ours.type:
            hypothesis.edits = [
                case.sources.replacement(Written(file, calls[0]), f"{namespace}.{new}")
            ]
    return hypothesis


def _spelled(arguments: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={source_text(value)}" for name, value in arguments.items())
