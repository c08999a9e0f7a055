"""Weights and buffers that are not the baseline's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Fault, Hypothesis
from pytest_accuracy.engine.judging.weights import weight_error
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.pairing.links import Link, Links, loading
from pytest_accuracy.numerics.difference import difference, relative_error, sampled_error
from pytest_accuracy.numerics.dtypes import Array, widen
from pytest_accuracy.numerics.relations import relate
from pytest_accuracy.numerics.summaries import Summarised
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import figure
from pytest_accuracy.settings import Tolerance
from pytest_accuracy.source import origins
from pytest_accuracy.traces.structure import Structure

UNRELATED = 0.3  # A correlation below this is chance.


@dataclass(frozen=True)
class Mistake:
    kind: str
    words: str
    hint: str


@register("difference", order=3, only=LayerFault)
def differences(fault: LayerFault) -> Iterator[Hypothesis]:
    for module in fault.modules:
        yield from of_links(fault, fault.sides.links, fault.sides.links.of(module))


def of_links(
    fault: Fault, links: Links, suspects: Iterable[Link], tolerance: str | Tolerance = "auto"
) -> Iterator[Hypothesis]:
    """One for each kind of mistake among these weights of one module."""
    alike = defaultdict(list)
    for link in suspects:
        if weight_error(link, tolerance):
            mistake = _mistake_of(link, fault.baseline.structure, fault.target.structure, links)
            alike[mistake.kind].append((link, mistake))
    for found in alike.values():
        yield _hypothesis(fault, [link for link, _ in found], found[0][1])


@register("guess", order=31, only=LayerFault)
def guesses(fault: LayerFault) -> Iterator[Hypothesis]:
    """A square matrix that the baseline multiplies by itself may be (in, out), and look loaded."""
    for module in (each for each in fault.modules if each.builtin):
        for link in fault.sides.links.of(module):
            shape, source = link.target.value.shape, link.sources[0]
            is_square = len(shape) == 2 and shape[0] == shape[1] and not link.fusion
            if is_square and not source.owner.builtin and fault.sides.settings.weights == "check":
                words = f"not transposed: the baseline uses {source.path} the other way round"
                mistake = Mistake("transposed", words, "When converting, transpose it.")
                yield _hypothesis(
                    fault, [replace(link, turn_sources=not link.turn_sources)], mistake
                )


def _hypothesis(fault: Fault, links: list[Link], mistake: Mistake) -> Hypothesis:
    first, module = links[0], links[0].target.owner
    names = " and ".join(", ".join(link.target.name for link in links).rsplit(", ", 1))
    is_computed = "constant" in (first.target.kind, first.sources[0].kind)
    written = origins.assignment(fault.sources, fault.target.code_of(module), first.target.name)
    values = []
    if not isinstance(first.target.value, Summarised):
        found = difference(first.expected(), first.target.value.read())
        expected, actual = f"{found.expected:.6g}", f"{found.actual:.6g}"
        name = f"{first.target.path}{list(found.index or ())}"
        values = [Values(name=name, baseline=expected, target=actual)]
    return Hypothesis(
        kind=f"weight_{mistake.kind}",
        mistake=(names,) if is_computed else (),
        domain="config" if is_computed else "checkpoint",
        stage="weights",
        summary=f"{module.path or 'The model'}: {names} {'are' if len(links) > 1 else 'is'} "
        f"{mistake.words}.",
        hint=f"Compute {names} as the baseline does." if is_computed else mistake.hint,
        changes=[loading(links, f"the baseline's {names}")],
        module=module,
        places=[written.place] if written and is_computed else [],
        values=values,
        evidence=[
            f"{link.target.path} is {figure(weight_error(link, 'exact'))} from the baseline's "
            f"{', '.join(source.path for source in link.sources)} (paired by {link.method})."
            for link in links
        ],
    )


def _mistake_of(link: Link, baseline: Structure, target: Structure, links: Links) -> Mistake:
    if isinstance(link.target.value, Summarised):
        words = f"about {figure(weight_error(link))} from the baseline's {link.sources[0].path}"
        return Mistake("changed", words, "Check that both sides load the same checkpoint.")
    expected, actual = link.expected(), link.target.value.read()
    source = link.sources[0]
    if tie := _tie(link, baseline, target, links):
        return tie
    relation = relate(expected, actual, 1e-6)
    if relation and link.fusion and relation.kind.startswith(("reordered", "rolled")):
        parts = ", ".join(each.owner.name for each in link.sources)
        words = f"fused or split wrongly: the rows of {parts} are permuted, in another order"
        return Mistake("split", words, "Join the parts in the order in which the code splits them.")
    if relation and relation.kind != "per_channel":
        return Mistake(relation.kind, relation.words, f"When converting, {relation.undo}.")
    if other := _true_owner(baseline, links, actual):
        own = source.path if link.fusion is None else f"part {link.fusion.part}"
        words = f"swapped or misplaced: the baseline's {other} is loaded in place of {own}"
        return Mistake("swapped", words, "Correct the name mapping of the checkpoint's converter.")
    found = difference(expected, actual)
    values = (
        f"{found.actual:.4g} for the baseline's {found.expected:.4g} at {list(found.index or ())}"
    )
    if "constant" in (link.target.kind, source.kind):
        words = f"a buffer that no checkpoint holds, and it is computed differently: {values}"
        return Mistake("computed", words, "")
    is_initial = actual.min() == actual.max()
    if is_initial or abs(_correlation(expected, actual)) < UNRELATED or _is_fresh(expected, actual):
        state = f"all {float(actual.min()):g}" if is_initial else "unrelated values"
        words = f"not loaded: still as initialised ({state}), not the baseline's {source.path}"
        hint = f"Load {source.path} into the target, and check the loader's missing keys."
        return Mistake("not_loaded", words, hint)
    words = f"{figure(found.error)} from the baseline's, with {values}"
    return Mistake("changed", words, "Check that both sides load the same checkpoint.")


def _tie(link: Link, baseline: Structure, target: Structure, links: Links) -> Mistake | None:
    ours, source = link.target, link.sources[0]
    theirs = next((w for w in baseline.weights if w.tied_to is source), None)
    partner = next((w for w in target.weights if w.tied_to is ours), None)
    theirs, partner = source.tied_to or theirs, ours.tied_to or partner
    twins = [each for each in links.by_target.values() if theirs in each.sources]
    if theirs and not partner and twins and not weight_error(twins[0]):
        words = f"untied: the baseline ties (shares) it with {theirs.path}, the target does not"
        return Mistake("untied", words, f"Tie {ours.path} to {twins[0].target.path}.")
    if partner and not theirs:
        words = f"tied to (shared with) {partner.path}, but the baseline has two separate weights"
        return Mistake("tied", words, f"Give {ours.path} a weight of its own, and load it.")
    return None


def _true_owner(baseline: Structure, links: Links, actual: Array) -> str | None:
    if actual.min() == actual.max():
        return None
    whole = ((w.path, w.value.read) for w in baseline.weights if w.value.shape == actual.shape)
    parts = (
        (f"part {link.fusion.part} of {link.sources[0].path}", link.expected)
        for link in links.by_target.values()
        if link.fusion and link.fusion.part is not None and link.target.value.shape == actual.shape
    )
    return next(
        (name for name, read in (*whole, *parts) if sampled_error(read(), actual) < 1e-6), None
    )


def _correlation(one: Array, other: Array) -> float:
    x, y = (widen(each.flat[:100_000]) for each in (one, other))
    return float(np.corrcoef(x, y)[0, 1]) if x.std() and y.std() else 0.0


def _is_fresh(expected: Array, actual: Array) -> bool:
    """With few elements a correlation comes by chance, but not nearness as well."""
    return expected.size < 256 and relative_error(expected, actual) > 0.8
