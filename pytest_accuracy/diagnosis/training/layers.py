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
from pytest_accuracy.training.rungs import rates_drawn
from pytest_accuracy.training.sizes import fit

Pairs = list[tuple[Module, Module]]
"""The baseline's layer and the target's."""


def explain_dropout(fault: Fault) -> list[Finding]:
    theirs, ours = rates_drawn(fault.theirs), rates_drawn(fault.ours)
    missing = [d for d in fault.theirs.passes[0].draws if d.rate in theirs - ours]
    extra = [d for d in fault.ours.passes[0].draws if d.rate in ours - theirs]
    by_path = [
        {m.path: m for m in s.modules}
        for s in (fault.bench.course.structure, fault.bench.target.structure)
    ]
    pairs = [
        (by_path[0][a.module], by_path[1][b.module]) for a, b in zip(missing, extra, strict=False)
    ]
    known = list(_other_arguments(fault, pairs, "forward", "so its dropout rate differs"))
    about: dict[str, Any] = {
        "modules": list(dict.fromkeys(draw.module for draw in missing)) or [""],
        "target_modules": list(dict.fromkeys(draw.module for draw in extra)) or [""],
    }
    texts = [
        ", ".join(f"{count(n, 'dropout')} at rate {rate:g}" for rate, n in each.items())
        or "no dropout"
        for each in (ours, theirs)
    ]
    context = f"In training the target applies {texts[0]}; the baseline applies {texts[1]}."
    if not ours and fault.theirs.passes[0].training and not fault.ours.passes[0].training:
        known.append(_left_in_eval(fault, context, about))
    owners = (by_path[1][path] for path in about["target_modules"])
    guesses = edits.edits(
        fault,
        edits.module_codes(fault, owners),
        [edits.slips],
        context,
        domain="api_parameters",
        **about,
    )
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
