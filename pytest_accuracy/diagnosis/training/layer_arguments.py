"""A layer's argument that shows only in training, such as a rate or a momentum."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from pytest_accuracy.catalogue import layers
from pytest_accuracy.diagnosis.hypothesis import attributes_set
from pytest_accuracy.diagnosis.training.calls import locate
from pytest_accuracy.diagnosis.training.inquiry import Fault, Suspect, spelled
from pytest_accuracy.results.causes import Stage, Values
from pytest_accuracy.runtimes.model import Model
from pytest_accuracy.runtimes.signatures import constructor_defaults
from pytest_accuracy.runtimes.structure import Module

Pairs = list[tuple[Module, Module]]
"""The baseline's layer and the target's."""


def differing_arguments(fault: Fault, pairs: Pairs, stage: Stage, effect: str) -> Iterator[Suspect]:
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
