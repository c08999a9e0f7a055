"""A built-in layer with other arguments than the baseline's, or another layer altogether."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from pytest_accuracy.catalogue import layers
from pytest_accuracy.catalogue.layers import describe
from pytest_accuracy.causes import repro
from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Fault, Hypothesis
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import source_text
from pytest_accuracy.source.files import Written
from pytest_accuracy.source.origins import ArgumentChange, change_arguments, takes_value_from
from pytest_accuracy.traces.changes import SetArguments, spell_arguments
from pytest_accuracy.traces.structure import Module


@register("difference", order=4)
def differences(fault: Fault) -> Iterator[Hypothesis]:
    for baseline, target in _layers(fault):
        kind = layers.kind_of(target)
        if kind != layers.kind_of(baseline):
            if baseline.builtin and (other := _other_layer(fault, baseline, target)):
                yield other
            continue
        for name, values in layers.differing_arguments(baseline, target).items():
            spelled = layers.spell(kind, target, name, values[0])
            new = {n: v for n, v in spelled.items() if layers.simplest(target.settings.get(n)) != v}
            if new.keys() == {"p"} and target.settings.get("p") is None:
                # MindSpore's Dropout takes the share to keep as its first argument.
                new = {"keep_prob": round(1 - values[0], 12)}
            if new:
                yield _other_arguments(fault, baseline, target, new, name, values)


@register("guess", order=34, only=LayerFault)
def guesses(fault: LayerFault) -> Iterator[Hypothesis]:
    """For an argument that the catalogue does not know: each of the baseline's values in turn."""
    for baseline, target in _layers(fault):
        known = dict(baseline.settings)
        for operation in fault.baseline_operations[:200]:
            for name, value in operation.scalars.items():
                known[say("causes.argument_of", operation=operation.word, name=name)] = value
        same = layers.in_torch_terms(baseline).items() & layers.in_torch_terms(target).items()
        # `batch_first` may be equal and still wrong, if the port feeds the layer in another layout.
        same = {each for each in same if each[0] != "batch_first"}
        for name, value in target.settings.items():
            if (name, layers.simplest(value)) not in same and name not in layers.WITHOUT_EFFECT:
                for new, called in _alternatives(value, known).items():
                    yield _other_arguments(
                        fault, baseline, target, {name: new}, called, (new, value)
                    )


def _layers(fault: Fault) -> Iterator[tuple[Module, Module]]:
    """In a forward pass, a layer without a match is held to the baseline's enclosing module."""
    pairs = fault.pairs
    if isinstance(fault, LayerFault):
        usual = fault.segment.baseline_call.module
        pairs = [(fault.matches.get(module, usual), module) for module in fault.modules]
    return (pair for pair in pairs if pair[1].builtin and "container" not in pair[1].builtin)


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


def _other_arguments(
    fault: Fault,
    baseline: Module,
    target: Module,
    new: dict[str, Any],
    name: str,
    values: tuple[Any, Any],
) -> Hypothesis:
    """`name` is the baseline's word for it, if any. `values` are both sides', in those terms."""
    old = {each: target.settings.get(each) for each in new}
    defaults = fault.target.code_of(target).callee.defaults
    written = _where_written(fault, target, new)
    is_default = bool(defaults) and not written.is_written
    is_default &= all(layers.simplest(old[n]) == layers.simplest(defaults.get(n)) for n in new)
    remark = say("causes.tanh_form") if target.settings.get("approximate") is True else ""
    if (fault.stage != "forward" or "keep_prob" in new) and old != {name: values[1]}:
        remark += say("causes.same_as_torch", name=name, value=source_text(values[1]))
    if is_default:
        remark += say("causes.default_never_set")
    arguments = spell_arguments(new)
    wanted = say("causes.acts_as", arguments=arguments)
    if name:
        wanted = say("causes.has_value", name=name, value=source_text(values[0]))

    def differing(module: Module) -> object:
        """Equal for a layer with the same wrong argument that does not show on these inputs."""
        match = fault.matches.get(module)
        return (match and layers.differing_arguments(match, module)) or module

    def is_unaffected(other: Module) -> bool:
        if differing(other) == differing(target):
            return True
        if written.constant:
            code = fault.target.code_of(other)
            return not takes_value_from(fault.sources, other, code, written.constant)
        return not _is_built_alike(other, target) or new.items() <= other.settings.items()

    return Hypothesis(
        kind="argument",
        mistake=(layers.kind_of(target), *new, *values),
        domain="api_parameters",
        summary=say(
            "causes.argument_differs",
            target_type=target.type,
            arguments=spell_arguments(old),
            remark=remark,
            baseline_type=baseline.type,
            wanted=wanted,
        ),
        hint=say("causes.pass_argument", arguments=arguments, type=target.type),
        changes=[SetArguments(target, new, spare_weights=baseline, edits=written.edits)],
        module=target,
        places=written.places or target.built_at[:1],
        operator=layers.kind_of(target).lower(),
        values=[
            Values(
                name=n, baseline=source_text(v), target=source_text(old[n]), is_default=is_default
            )
            for n, v in new.items()
        ],
        is_unaffected=is_unaffected,
        triage=repro.closed_by_arguments(arguments),
        repro=lambda: repro.of_layer(fault, target, new) if isinstance(fault, LayerFault) else None,
    )


def _is_built_alike(one: Module, other: Module) -> bool:
    return (one.type, one.built_at[:1]) == (other.type, other.built_at[:1])


def _where_written(fault: Fault, layer: Module, new: dict[str, Any]) -> ArgumentChange:
    file, calls = fault.sources.constructor_calls(layer)
    parameters = list(fault.target.code_of(layer).callee.defaults)
    if file is None or len(calls) != 1 or not fault.can_experiment:
        return ArgumentChange([], [], is_written=False)
    texts = {name: source_text(value) for name, value in new.items()}
    callers, values = layer.built_at[1:], layer.settings.values()
    return change_arguments(fault.sources, file, calls[0], parameters, texts, callers, values)


def _other_layer(fault: Fault, baseline: Module, target: Module) -> Hypothesis | None:
    kind = layers.kind_of(baseline)
    name = layers.class_name(kind, target)
    wanted = fault.target.find(name)
    if wanted is None or fault.matches.get(target) is not baseline:
        return None
    arguments: dict[str, Any] = {}
    for each, value in layers.in_torch_terms(baseline).items():
        arguments |= layers.spell(kind, target, each, value)
    arguments = {n: v for n, v in arguments.items() if wanted.defaults.get(n, v) != v}
    new, edits = f"{wanted.name}({spell_arguments(arguments)})", []
    file, calls = fault.sources.constructor_calls(target)
    if file and calls and not target.weights:
        namespace, dot, callee = file.quote(calls[0].func).rpartition(".")
        if dot and callee == target.type:
            edits = [fault.sources.replacement(Written(file, calls[0]), f"{namespace}.{new}")]
    return Hypothesis(
        kind="other_layer",
        mistake=(target.type, baseline.type),
        domain="model",
        summary=say("causes.other_layer", target=describe(target), baseline=describe(baseline)),
        hint=say("causes.use_layer", name=name, arguments=spell_arguments(arguments)),
        changes=[SetArguments(target, arguments, wanted, baseline, label=new, edits=edits)],
        module=target,
        places=target.built_at[:1],
        values=[Values(name="layer", baseline=baseline.type, target=target.type)],
        is_unaffected=lambda other: not _is_built_alike(other, target),
    )
