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
from pytest_accuracy.messages import joined, say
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
                words = say("causes.weight_not_transposed", path=source.path)
                mistake = Mistake("transposed", words, say("causes.transpose_weight"))
                yield _hypothesis(
                    fault, [replace(link, turn_sources=not link.turn_sources)], mistake
                )


def _hypothesis(fault: Fault, links: list[Link], mistake: Mistake) -> Hypothesis:
    first, module = links[0], links[0].target.owner
    names = joined("common.and", ", ".join(link.target.name for link in links).rsplit(", ", 1))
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
        summary=say(
            "causes.weights_are",
            number=len(links),
            module=module.path or say("common.the_model_first"),
            names=names,
            words=mistake.words,
        ),
        hint=say("causes.compute_buffer", names=names) if is_computed else mistake.hint,
        changes=[loading(links, say("common.baselines", names=names))],
        module=module,
        places=[written.place] if written and is_computed else [],
        values=values,
        evidence=[
            say(
                "causes.weight_error",
                path=link.target.path,
                weight_error=figure(weight_error(link, "exact")),
                sources=", ".join(source.path for source in link.sources),
                method=link.method,
            )
            for link in links
        ],
    )


def _mistake_of(link: Link, baseline: Structure, target: Structure, links: Links) -> Mistake:
    if isinstance(link.target.value, Summarised):
        words = say(
            "causes.weight_is_near",
            weight_error=figure(weight_error(link)),
            path=link.sources[0].path,
        )
        return Mistake("changed", words, say("causes.same_checkpoint"))
    expected, actual = link.expected(), link.target.value.read()
    source = link.sources[0]
    if tie := _tie(link, baseline, target, links):
        return tie
    relation = relate(expected, actual, 1e-6)
    if relation and link.fusion and relation.kind.startswith(("reordered", "rolled")):
        parts = ", ".join(each.owner.name for each in link.sources)
        words = say("causes.rows_permuted", parts=parts)
        return Mistake("split", words, say("causes.join_in_order"))
    if relation and relation.kind != "per_channel":
        return Mistake(
            relation.kind, relation.words, say("causes.when_converting", undo=relation.undo)
        )
    if other := _true_owner(baseline, links, actual):
        own = (
            source.path if link.fusion is None else say("causes.part_number", part=link.fusion.part)
        )
        words = say("causes.weight_misplaced", other=other, own=own)
        return Mistake("swapped", words, say("causes.correct_name_mapping"))
    found = difference(expected, actual)
    values = say(
        "causes.first_difference",
        actual=found.actual,
        expected=found.expected,
        index=list(found.index or ()),
    )
    if "constant" in (link.target.kind, source.kind):
        words = say("causes.buffer_differs", values=values)
        return Mistake("computed", words, "")
    is_initial = actual.min() == actual.max()
    if is_initial or abs(_correlation(expected, actual)) < UNRELATED or _is_fresh(expected, actual):
        state = (
            say("causes.all_equal", min=float(actual.min()))
            if is_initial
            else say("causes.unrelated_values")
        )
        words = say("causes.weight_not_loaded", state=state, path=source.path)
        hint = say("causes.load_weight", path=source.path)
        return Mistake("not_loaded", words, hint)
    words = say("causes.weight_differs", error=figure(found.error), values=values)
    return Mistake("changed", words, say("causes.same_checkpoint"))


def _tie(link: Link, baseline: Structure, target: Structure, links: Links) -> Mistake | None:
    ours, source = link.target, link.sources[0]
    theirs = next((w for w in baseline.weights if w.tied_to is source), None)
    call_match = next((w for w in target.weights if w.tied_to is ours), None)
    theirs, call_match = source.tied_to or theirs, ours.tied_to or call_match
    twins = [each for each in links.by_target.values() if theirs in each.sources]
    if theirs and not call_match and twins and not weight_error(twins[0]):
        words = say("causes.weight_untied", path=theirs.path)
        return Mistake(
            "untied",
            words,
            say("causes.tie_weight", target_path=ours.path, other_target_path=twins[0].target.path),
        )
    if call_match and not theirs:
        words = say("causes.weight_tied", path=call_match.path)
        return Mistake("tied", words, say("causes.untie_weight", path=ours.path))
    return None


def _true_owner(baseline: Structure, links: Links, actual: Array) -> str | None:
    if actual.min() == actual.max():
        return None
    whole = ((w.path, w.value.read) for w in baseline.weights if w.value.shape == actual.shape)
    parts = (
        (say("causes.part_of", part=link.fusion.part, path=link.sources[0].path), link.expected)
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
