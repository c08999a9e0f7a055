"""Layers that differ only in training: dropout, and running statistics."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from pytest_accuracy.catalogue import layers
from pytest_accuracy.diagnosis.hypothesis import attributes_set
from pytest_accuracy.diagnosis.training import edits
from pytest_accuracy.diagnosis.training.calls import locate
from pytest_accuracy.diagnosis.training.inquiry import Fault, Finding, Suspect, spelled
from pytest_accuracy.results.causes import Stage, Values
from pytest_accuracy.results.text import count, figure, name_modules
from pytest_accuracy.runtimes.functions import support
from pytest_accuracy.runtimes.model import Model
from pytest_accuracy.runtimes.structure import Module, constructor_defaults
from pytest_accuracy.training.rungs import Gap, rates_drawn
from pytest_accuracy.training.sizes import fit
from pytest_accuracy.training.step import Draw

Pairs = list[tuple[Module, Module]]
"""The baseline's layer and the target's."""


def explain_dropout(fault: Fault) -> list[Finding]:
    rung, none_left = fault.measure, [Gap("", 0.0, 0.0)]
    fault = fault.measured_by(fault.subject, lambda *given: rung(*given) or none_left)
    theirs, ours = rates_drawn(fault.theirs), rates_drawn(fault.ours)
    draws = [step.passes[0].draws for step in (fault.theirs, fault.ours)]
    layer_pairs = _dropout_layers(fault)
    names = {mine.path: other.path for other, mine in layer_pairs}
    missing, extra = _unmatched(draws[0], draws[1], names)
    modules = [draw.module for draw in missing] or [names.get(d.module, "") for d in extra]
    about: dict[str, Any] = {
        "modules": list(dict.fromkeys(modules)),
        "target_modules": list(dict.fromkeys(draw.module for draw in extra)) or [""],
    }
    pairs = [pair for pair in layer_pairs if pair[0].path in modules]
    known = list(_other_arguments(fault, pairs, "forward", "so its dropout rate differs"))
    texts = [
        ", ".join(f"{count(n, 'dropout')} at rate {rate:g}" for rate, n in each.items())
        or "no dropout"
        for each in (ours, theirs)
    ]
    context = f"In training the target applies {texts[0]}; the baseline applies {texts[1]}."
    if not ours and fault.theirs.passes[0].training and not fault.ours.passes[0].training:
        known.append(_left_in_eval(fault, context, about))
    owners = (m for m in fault.bench.target.structure.modules if m.path in about["target_modules"])
    codes, domain = edits.module_codes(fault, owners), "api_parameters"
    if bool(fault.theirs.passes[0].training) != bool(fault.ours.passes[0].training):
        codes, domain = edits.step_codes(fault, "step"), "config"
        context += " One side is in training mode, and the other in eval mode."
    guesses = edits.edits(fault, codes, [edits.slips], context, domain=domain, **about)
    measured = Suspect(
        kind="dropout",
        mistake=tuple(texts),
        domain="config",
        summary=context,
        hint="Give the target the baseline's dropouts, and check which layers are in eval mode.",
        places=[draw.place for draw in extra[:1] if draw.place],
        **about,
    )
    return fault.or_else(fault.prove(known, guesses), measured)


def _dropout_layers(fault: Fault) -> Pairs:
    """By name where the names are shared, and else in the order that they were defined."""
    theirs, ours = (
        {module.path: module for module in each.modules if "Dropout" in module.type}
        for each in (fault.bench.course.structure, fault.bench.target.structure)
    )
    if len(theirs) == len(ours) and theirs.keys() != ours.keys():
        return list(zip(theirs.values(), ours.values(), strict=True))
    return [(theirs[path], ours[path]) for path in theirs if path in ours]


def _unmatched(
    theirs: list[Draw], ours: list[Draw], names: Mapping[str, str]
) -> tuple[list[Draw], list[Draw]]:
    """Each side's draws without a twin: first one in the same layer, then one of the same rate."""
    missing, extra = list(theirs), list(ours)
    for by_layer in (True, False):
        for draw in list(extra):
            home = names.get(draw.module, draw.module)
            twins = [
                d for d in missing if d.rate == draw.rate and (d.module == home or not by_layer)
            ]
            if twins:
                missing.remove(twins[0])
                extra.remove(draw)
    return missing, extra


def _left_in_eval(fault: Fault, context: str, about: dict[str, Any]) -> Suspect:
    target = fault.bench.target
    step, call = fault.bench.recipe.step, target.runtime.mode_call(training=True)

    def in_training(model: Any, optimizer: Any, batch: Any) -> Any:
        support(target.runtime.framework).set_mode(model, True)
        return step(model, optimizer, batch)

    return Suspect(
        kind="mode",
        mistake=(False,),
        domain="config",
        summary=f"The target is in eval mode, not in training mode. {context}",
        hint=f"Call model.{call} in the target's step.",
        change="training mode",
        mend=lambda: attributes_set(fault.bench.recipe, step=in_training),
        values=[Values(name="mode", baseline="training", target="eval")],
        **about,
    )


def explain_buffers(fault: Fault) -> list[Finding]:
    links, about = fault.bench.twins.links, fault.about(fault.paths)
    pairs = list(
        dict.fromkeys((links[p].sources[0].owner, links[p].target.owner) for p in fault.paths)
    )
    known = list(_other_arguments(fault, pairs, "update", "so its running statistics differ"))
    path = fault.gap.name
    moves = [s.after[path].read() - s.before[path].read() for s in (fault.theirs, fault.ours)]
    factor, left = fit([(moves[0], moves[1])])
    words = f"moves {factor:.3g} times as far as the baseline's, as with another momentum"
    if not moves[1].any() or not moves[0].any():
        words = f"is updated only in the {'baseline' if moves[0].any() else 'target'}"
    elif left > 0.01:
        words = f"moves otherwise than the baseline's, by {figure(fault.gap.error)}"
    context = f"In step {fault.number} the running statistic {path} {words}."
    codes = edits.module_codes(fault, (ours for _, ours in pairs))
    guesses = edits.edits(
        fault, codes, [edits.slips], context, domain="model", stage="update", **about
    )
    measured = Suspect(
        kind="unexplained",
        mistake=("buffers", pairs[0][1].type),
        domain="config",
        stage="update",
        summary=f"Unexplained: {context}",
        hint=f"Check the mode of {name_modules(m.path for _, m in pairs)}, and how often each "
        "side runs the model in a step.",
        places=pairs[0][1].built_at[:1],
        **about,
    )
    return fault.or_else(fault.prove(known, guesses), measured)


def _other_arguments(fault: Fault, pairs: Pairs, stage: Stage, effect: str) -> Iterator[Suspect]:
    groups: dict[tuple[Any, ...], Pairs] = defaultdict(list)
    for theirs, ours in dict.fromkeys(pairs):
        if layers.kind_of(theirs) == layers.kind_of(ours) or not ours.builtin:
            for name, values in layers.differing_arguments(theirs, ours).items():
                groups[(name, *values)].append((theirs, ours))
    for (name, wanted, found), members in groups.items():
        theirs, ours = members[0]
        changes = layers.spell(layers.kind_of(ours), ours, name, wanted)
        written = {n: ours.settings.get(n) for n in changes}
        if written == {"p": None}:  # MindSpore's Dropout takes the share to keep first.
            written = {"keep_prob": ours.settings.get("keep_prob")}
            changes = {"keep_prob": round(1 - wanted, 12)}
        old, new = (
            ", ".join(f"{n}={spelled(v)}" for n, v in each.items()) for each in (written, changes)
        )
        meaning = f", which is torch's {name}={spelled(found)}" * (written != {name: found})
        suspect = Suspect(
            kind="argument",
            mistake=(layers.kind_of(ours), name, wanted, found),
            domain="api_parameters",
            stage=stage,
            summary=f"{ours.type} has {old}{meaning}; the baseline's {theirs.type} has "
            f"{name}={spelled(wanted)}, {effect}.",
            hint=f"Pass {new} to {ours.type}.",
            change=new,
            mend=lambda m=members, c=changes: _rebuilt(fault.bench.target, m, c),  # type: ignore[misc]
            values=[Values(name=name, baseline=f"{name}={spelled(wanted)}", target=old)],
            modules=[each.path for each, _ in members],
            target_modules=[each.path for _, each in members],
        )
        places, found_edits = [], []
        for built_at in dict.fromkeys(tuple(each.built_at) for _, each in members):
            locate(fault.sources, suspect, built_at, type(ours.native), changes)
            places += suspect.places
            found_edits += suspect.edits
        suspect.places = list(dict.fromkeys(places))
        suspect.edits = list({(edit.file, edit.span): edit for edit in found_edits}.values())
        lines = {(each.type, *each.built_at[:1]) for _, each in members}
        suspect.is_unaffected = (
            lambda other, lines=lines, changes=changes: (  # type: ignore[misc]
                (other.type, *other.built_at[:1]) not in lines
                or changes.items() <= other.settings.items()
            )
        )
        yield suspect


@contextmanager
def _rebuilt(model: Model, members: Pairs, changes: Mapping[str, Any]) -> Iterator[None]:
    """A new layer's settings and kernels in the old one, which keeps its own statistics."""
    bookkeeping = vars(model.runtime.module_class())
    with ExitStack() as stack:
        for _, module in members:
            kind, fresh = type(module.native), dict(changes)
            if module.builtin:
                given = module.settings | fresh
                with model.seeded(0):
                    layer = kind(
                        **{n: v for n, v in given.items() if n in constructor_defaults(kind)}
                    )
                fresh = {
                    name: value
                    for name, value in vars(layer).items()
                    if name not in bookkeeping and not model.runtime.is_tensor(value)
                }
            stack.enter_context(attributes_set(module.native, **fresh))
        yield
