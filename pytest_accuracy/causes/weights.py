"""Weights and buffers that are not the baseline's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from math import prod

from pytest_accuracy.causes.built import buffers
from pytest_accuracy.causes.built.converters import history_of
from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Fault, Hypothesis
from pytest_accuracy.engine.judging.weights import weight_error
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.pairing.links import Link, Links, loading
from pytest_accuracy.messages import joined, say
from pytest_accuracy.numerics.difference import difference, relative_error, sampled_error
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.norms import correlation
from pytest_accuracy.numerics.permutations import row_order
from pytest_accuracy.numerics.relations import relate
from pytest_accuracy.numerics.summaries import Summarised
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import figure
from pytest_accuracy.settings import Tolerance
from pytest_accuracy.traces.changes import LoadWeights
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.runner import Ability
from pytest_accuracy.traces.structure import Structure, Weight

UNRELATED = 0.3  # A correlation below this is chance.
FITTED = ("per_row", "per_channel")
"""Relations with a number for each row. They describe a weight, and are no conversion to advise."""


@dataclass(frozen=True)
class Mistake:
    kind: str
    words: str
    hint: str
    converted: Array | None = None
    """The target's weight after the conversion that the hint names, if it names one."""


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
            alike[mistake.kind, mistake.converted is not None and mistake.hint].append(
                (link, mistake)
            )
    for found in alike.values():
        hypothesis, (link, mistake) = _hypothesis(fault, dict(found)), found[0]
        if mistake.kind != "computed":
            yield replace(hypothesis, places=_places(fault, link, mistake))
        elif followed := buffers.followed(fault, list(dict(found)), hypothesis):
            yield followed


@register("guess", order=31, only=LayerFault)
def guesses(fault: LayerFault) -> Iterator[Hypothesis]:
    """If the baseline's own code multiplies by a square matrix, it may store it as (in, out). An
    exact copy of it in a built-in layer is then wrong.
    """
    for module in (each for each in fault.modules if each.builtin):
        for link in fault.sides.links.of(module):
            shape, source = link.target.value.shape, link.sources[0]
            is_square = len(shape) == 2 and shape[0] == shape[1] and not link.fusion
            if is_square and not source.owner.builtin and fault.sides.settings.weights == "check":
                words = say("causes.weight_not_transposed", path=source.path)
                mistake = Mistake("transposed", words, say("causes.transpose_weight"))
                yield _hypothesis(fault, {link.transposed(): mistake})


def _hypothesis(fault: Fault, mistakes: dict[Link, Mistake]) -> Hypothesis:
    links, mistake = list(mistakes), next(iter(mistakes.values()))
    first, module = links[0], links[0].target.owner
    names = joined("common.and", ", ".join(link.target.name for link in links).rsplit(", ", 1))
    is_computed = mistake.kind == "computed"
    # Loading a buffer that no checkpoint holds mends nothing in the user's code.
    change = replace(loading(links, say("common.baselines", names=names)), is_fix=not is_computed)
    converted = {
        k.target: Value.of(m.converted) for k, m in mistakes.items() if m.converted is not None
    }
    if converted:
        change = LoadWeights(converted, label=say("causes.so_converted", names=names))
    conversion = mistake.hint if converted else ""
    can_convert = mistake.kind not in ("computed", "tied", "untied") and _can_be_converted(fault)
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
        alternative=say("conversion.or_convert") if can_convert else "",
        changes=[change],
        module=module,
        weights={} if is_computed else dict.fromkeys((link.target for link in links), conversion),
        values=values,
        evidence=[
            say(
                "causes.weight_error",
                path=link.target.path,
                error=figure(weight_error(link, "exact")),
                sources=", ".join(source.path for source in link.sources),
                method=link.method,
            )
            for link in links
        ],
    )


def _can_be_converted(fault: Fault) -> bool:
    if not (isinstance(fault, LayerFault) and fault.can_experiment):
        return False
    return fault.baseline.can(Ability.TENSORS) and fault.target.structure.takes_checkpoints


def _places(fault: Fault, link: Link, mistake: Mistake) -> list[Place]:
    """Where the wrong values were made and loaded; for those that never were, the layer's line."""
    if mistake.kind in ("not_loaded", "untied", "tied"):
        return link.target.owner.built_at[:1]
    if (history := history_of(fault, link.target)) is None:
        return []
    # Values that are the baseline's own, in the wrong place or shape, were not made wrongly.
    own = link.target.value.read().ravel()
    alike = (w.value for w in fault.baseline.structure.weights if prod(w.value.shape) == own.size)
    is_made = mistake.kind != "swapped" and not any((v.read().ravel() == own).all() for v in alike)
    lines = (history.made_at if is_made else None, history.loaded_at)
    return list(dict.fromkeys(each.place for each in lines if each))


def _mistake_of(link: Link, baseline: Structure, target: Structure, links: Links) -> Mistake:
    source = link.sources[0]
    if isinstance(link.target.value, Summarised):
        words = say("causes.weight_is_near", error=figure(weight_error(link)), path=source.path)
        is_computed = "constant" in (link.target.kind, source.kind)
        return Mistake(
            "computed" if is_computed else "changed", words, say("causes.same_checkpoint")
        )
    expected, actual = link.expected(), link.target.value.read()
    exact = row_order(expected, actual)
    relation = relate(expected, actual, 1e-6)
    relation = exact if exact and (not relation or relation.kind != "flipped") else relation
    if "constant" in (link.target.kind, source.kind):
        is_telling = relation and relation.kind not in FITTED
        words = relation.words if relation and is_telling else _element(expected, actual)
        return Mistake("computed", say("causes.buffer_differs", words=words), "")
    if tie := _tie(link, baseline, target, links):
        return tie
    if relation and link.fusion and relation.kind.startswith(("reordered", "rolled")) and not exact:
        parts = ", ".join(each.owner.name for each in link.sources)
        words = say("causes.rows_permuted", parts=parts)
        return Mistake("split", words, say("causes.join_in_order"))
    if relation and relation.kind != "per_channel":
        if relation.undone is None or relation.kind in FITTED:
            return Mistake(
                relation.kind, relation.words, say("causes.load_as_it_is", path=source.path)
            )
        hint = say("causes.when_converting", undo=relation.undo)
        converted = relation.undone.astype(actual.dtype).reshape(actual.shape)
        return Mistake(relation.kind, relation.words, hint, converted)
    if other := _true_owner(baseline, links, actual):
        own = say("causes.part_number", part=link.fusion.part) if link.fusion else source.path
        words = say("causes.weight_misplaced", other=other, own=own)
        return Mistake("swapped", words, say("causes.correct_name_mapping"))
    is_initial = actual.min() == actual.max()
    if is_initial or abs(correlation(expected, actual)) < UNRELATED or _is_fresh(expected, actual):
        state = say("causes.unrelated_values")
        if is_initial:
            state = say("causes.all_equal", value=float(actual.min()))
        words = say("causes.weight_not_loaded", state=state, path=source.path)
        return Mistake("not_loaded", words, say("causes.load_weight", path=source.path))
    error = figure(relative_error(expected, actual))
    words = say("causes.weight_differs", error=error, element=_element(expected, actual))
    return Mistake("changed", words, say("causes.same_checkpoint"))


def _element(expected: Array, actual: Array) -> str:
    found = difference(expected, actual)
    at = list(found.index or ())
    return say("causes.weight_element", target=found.actual, baseline=found.expected, index=at)


def _tie(link: Link, baseline: Structure, target: Structure, links: Links) -> Mistake | None:
    """Weights that only one side ties."""
    weight = link.target
    in_baseline, in_target = _tied_with(link.sources[0], baseline), _tied_with(weight, target)
    others = [each for each in links.by_target.values() if in_baseline in each.sources]
    if in_baseline and not in_target and others and not weight_error(others[0]):
        hint = say("causes.tie_weight", path=weight.path, other=others[0].target.path)
        return Mistake("untied", say("causes.weight_untied", path=in_baseline.path), hint)
    if in_target and not in_baseline:
        words = say("causes.weight_tied", path=in_target.path)
        return Mistake("tied", words, say("causes.untie_weight", path=weight.path))
    return None


def _tied_with(weight: Weight, structure: Structure) -> Weight | None:
    return weight.tied_to or next((w for w in structure.weights if w.tied_to is weight), None)


def _true_owner(baseline: Structure, links: Links, actual: Array) -> str | None:
    if actual.min() == actual.max():
        return None
    whole = ((w.path, w.value.read) for w in baseline.weights if w.value.shape == actual.shape)
    parts = (
        (say("causes.part_of", part=link.fusion.part, path=link.sources[0].path), link.expected)
        for link in links.by_target.values()
        if link.fusion and link.fusion.part is not None and link.target.value.shape == actual.shape
    )
    equal = (name for name, read in (*whole, *parts) if sampled_error(read(), actual) < 1e-6)
    return next(equal, None)


def _is_fresh(expected: Array, actual: Array) -> bool:
    """A few unrelated values may correlate by chance, but they are still far apart."""
    return expected.size < 256 and relative_error(expected, actual) > 0.8
