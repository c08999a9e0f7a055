"""A built-in layer with other arguments than the baseline's, or another layer altogether."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from pytest_accuracy.catalogue import layers
from pytest_accuracy.catalogue.layers import describe
from pytest_accuracy.causes import repro
from pytest_accuracy.causes.attributes import that_close
from pytest_accuracy.causes.built.search import Search, as_written, effects_of, if_affordable
from pytest_accuracy.causes.registry import register
from pytest_accuracy.causes.side_effects import is_editable
from pytest_accuracy.engine.hypothesis import Fault, Hypothesis
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.pairing.links import Link
from pytest_accuracy.engine.prove import closes
from pytest_accuracy.messages import joined, say
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.results.causes import Edit, Values
from pytest_accuracy.results.text import source_text
from pytest_accuracy.source import origins
from pytest_accuracy.source.files import Written
from pytest_accuracy.source.origins import ArgumentChange, change_arguments, takes_value_from
from pytest_accuracy.traces.changes import EditConstruction, SetArguments, spell_arguments
from pytest_accuracy.traces.structure import Module, role


@register("difference", order=4)
def differences(fault: Fault) -> Iterator[Hypothesis]:
    for baseline, target in _layers(fault):
        kind = layers.kind_of(target)
        if kind != layers.kind_of(baseline):
            if baseline.builtin and (other := _other_layer(fault, baseline, target)):
                yield other
            continue
        is_fused = any(link.fusion for link in _links(fault, target))
        for name, values in layers.differing_arguments(baseline, target).items():
            if is_fused and name.startswith("out_"):
                continue
            spelled = layers.spell(kind, target, name, values[0])
            new = {n: v for n, v in spelled.items() if layers.simplest(target.settings.get(n)) != v}
            if new.keys() == {"p"} and target.settings.get("p") is None:
                # MindSpore's Dropout takes the share to keep as its first argument.
                new = {"keep_prob": round(1 - values[0], 12)}
            if new:
                found = _other_arguments(fault, baseline, target, new, name, values)
                yield _with_edit(
                    fault, _about_bias(fault, found, baseline, values) if name == "bias" else found
                )


@register("guess", order=34, only=LayerFault)
def guesses(fault: LayerFault) -> Iterator[Hypothesis]:
    return (_with_edit(fault, each) for each in that_close(fault, _other_values(fault)))


def _other_values(fault: LayerFault) -> Iterator[Hypothesis]:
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

    def is_unaffected(other: Module) -> bool:
        if _differing(fault, other) == _differing(fault, target):
            return True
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
        changes=[SetArguments(target, new, spare_weights=baseline, edits=written.at_call)],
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


def _differing(fault: Fault, module: Module) -> object:
    """Equal for a layer with the same wrong argument that does not show on these inputs."""
    match = fault.matches.get(module)
    return (match and layers.differing_arguments(match, module)) or module


def _links(fault: Fault, layer: Module) -> list[Link]:
    return fault.sides.links.of(layer) if isinstance(fault, LayerFault) else []


def _about_bias(
    fault: Fault, found: Hypothesis, baseline: Module, values: tuple[Any, Any]
) -> Hypothesis:
    """This argument is a weight that only one side has. A fused layer lacks all its parts'."""
    (change,) = found.changes
    assert isinstance(change, SetArguments)
    target, arguments = change.module, spell_arguments(change.values)
    owners = [baseline]
    for link in (each for each in _links(fault, target)[:1] if each.fusion):
        owners = [source.owner for source in link.sources]
        biases = [w for each in owners for w in each.weights if role(w) == ("", "bias")]
        if link.fusion and len(biases) == len(owners):
            fused = Value.of(link.fusion.apply([each.value.read() for each in biases], 0))
            spare = replace(baseline, weights=[replace(biases[0], value=fused)])
            change = replace(change, spare_weights=spare)
    names = joined("common.and", ", ".join(m.name or m.type for m in owners).rsplit(", ", 1))
    old = spell_arguments({name: target.settings.get(name) for name in change.values})
    old += say("causes.default_never_set") if found.values[0].is_default else ""
    kind = "causes.bias_missing" if values[0] else "causes.bias_extra"
    hint = (
        say("causes.add_bias", arguments=arguments, type=target.type) if values[0] else found.hint
    )
    built = origins.lines_that_build(fault.sources, target)
    return replace(
        found,
        summary=say(kind, type=target.type, arguments=old, names=names),
        hint=hint,
        changes=[change],
        places=list(dict.fromkeys([*built[:-1], *found.places])),
    )


def _with_edit(fault: Fault, found: Hypothesis) -> Hypothesis:
    """`found` edits the call. Where that only names the value, the better edit is of the literal,
    unless that is used for more.
    """
    (change,) = found.changes
    assert isinstance(change, SetArguments)
    target, search = change.module, Search(fault, change.module)
    constant = _where_written(fault, target, dict(change.values)).constant
    new = source_text(next(iter(change.values.values())))
    at_call = replace(found, places=found.places[::-1])

    def mends(built: EditConstruction) -> bool:
        is_set = any(each.module is target for each in effects_of(built, SetArguments))
        return is_set and closes(fault.attempt([built]))

    with if_affordable():
        if _gains_a_weight(fault, change) and closes(fault.attempt([change])):
            return found if _loads_it(fault, search, change) else _edits(found, change, [])
        if constant and search.reaches(constant) and closes(fault.attempt([change])):
            repair = search.repair((target.type, new), [as_written(constant, new)], mends)
            if repair is None:
                return at_call
            return replace(found, changes=[repair.change], is_unaffected=lambda _: True)
    if constant is None or not is_editable(fault, constant):
        return found
    others = (
        m for m in fault.running_modules() if _differing(fault, m) != _differing(fault, target)
    )
    if any(takes_value_from(fault.sources, m, fault.target.code_of(m), constant) for m in others):
        return at_call
    found = _edits(found, change, [fault.sources.replacement(constant, new)])
    return replace(found, is_unaffected=lambda _: True)


def _edits(found: Hypothesis, change: SetArguments, edits: list[Edit]) -> Hypothesis:
    return replace(found, changes=[replace(change, edits=edits)])


def _gains_a_weight(fault: Fault, change: SetArguments) -> bool:
    """One that the user's own code must load."""
    is_loaded = isinstance(fault, LayerFault) and fault.sides.settings.weights == "check"
    return is_loaded and True in (change.values.get("bias"), change.values.get("has_bias"))


def _loads_it(fault: Fault, search: Search, change: SetArguments) -> bool:
    """Whether the edit alone is enough, as far as building again can tell."""
    if not (change.edits and (build := search.build) and build.by_factory):
        return True
    file = change.module.built_at[0].file
    rebuilt = partial(fault.target.rebuilt, build, file, change.edits[0])
    built = fault.lab.experiment(fault.subject, rebuilt)
    return built is not None and closes(fault.attempt([built]))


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
    # New weights would have other names, which the user's loader does not know.
    is_loaded = not isinstance(fault, LayerFault) or fault.sides.settings.weights == "check"
    alike = (each for each in fault.running_modules() if _is_built_alike(each, target))
    suits_all = all(fault.matches.get(each, baseline).type == baseline.type for each in alike)
    if file and len(calls) == 1 and suits_all and not (target.weights and is_loaded):
        namespace, dot, callee = file.quote(calls[0].func).rpartition(".")
        if dot and callee == target.type:
            edits = [fault.sources.replacement(Written(file, calls[0]), f"{namespace}.{new}")]
    change = SetArguments(target, arguments, wanted, baseline, label=new)
    return Hypothesis(
        kind="other_layer",
        mistake=(target.type, baseline.type),
        domain="model",
        summary=say("causes.other_layer", target=describe(target), baseline=describe(baseline)),
        hint=say("causes.use_layer", name=name, arguments=spell_arguments(arguments)),
        changes=[replace(change, edits=edits, is_fix=bool(edits))],
        module=target,
        places=target.built_at[:1],
        values=[Values(name=say("causes.layer_name"), baseline=baseline.type, target=target.type)],
        is_unaffected=lambda other: not _is_built_alike(other, target),
    )
