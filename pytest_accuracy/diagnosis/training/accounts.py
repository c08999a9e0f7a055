"""How the gradient of the target's loss relates to the baseline's, whoever wrote the loss."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pytest_accuracy.diagnosis.training.inquiry import Fault
from pytest_accuracy.numerics.dtypes import Array, widen
from pytest_accuracy.results.causes import Domain
from pytest_accuracy.training.sizes import fit
from pytest_accuracy.training.step import Step

MOST_COUNTS = 8


@dataclass
class Account:
    kind: str
    words: str
    hint: str
    change: str
    reweigh: Callable[[Step, int, Array], Array]
    """From the baseline's step, a pass's index and its cotangent: the cotangent put right."""
    domain: Domain = "api_parameters"


def agrees(fault: Fault) -> bool:
    """Whether it is the baseline's up to a scale, as far as that can be seen."""
    both = _both(fault)
    return both is None or fit([both])[1] <= fault.bench.faint


def accounts(fault: Fault) -> Iterator[Account]:
    if (both := _both(fault)) is None:
        return
    (actual, expected), faint = both, fault.bench.faint
    factor, left = fit([both])
    if left <= faint and abs(factor - 1) <= faint:
        return
    parts = _cotangents(fault.ours)
    wanted = np.split(expected, np.cumsum([len(part) for part in parts])[:-1])
    if all(fit([pair])[1] <= faint for pair in zip(parts, wanted, strict=True)):
        steps = window(fault.inquiry.steps, fault.number)
        counts = [_counted(part).sum() for step in steps for part in _cotangents(step)]
        if left > faint:
            yield _accumulated(fault, [_counted(part).sum() for part in parts])
        elif len(steps) > 1 and len(set(counts)) > 1:
            yield _accumulated(fault, counts)
        yield from [_scaled(fault, factor)] * (left <= faint)
    if np.allclose(actual - expected, 1, rtol=0, atol=faint):
        words = "The target differentiates the sum of the loss and the model's output, not the loss"
        hint = "Pass has_aux=True where the function returns more than the loss."
        yield Account("summed_outputs", words, hint, "the loss alone", lambda _s, _i, old: old - 1)
    for axis in dict.fromkeys((actual.ndim - 1, min(1, actual.ndim - 1))):
        yield from _ignored(expected, actual, axis, faint)
        yield from _smoothed(expected, actual, axis, faint)


def window(steps: Sequence[Step], number: int) -> Sequence[Step]:
    """The steps whose gradients go into the same update as this one's."""
    ends = [step.number for step in steps if step.raw]
    start = max((end for end in ends if end < number), default=0)
    return steps[start : min((end for end in ends if end >= number), default=number)]


def _cotangents(step: Step) -> list[Array]:
    """For each pass that has one, the gradient of its largest output."""
    found = (made.cotangents.values() for made in step.passes if made.cotangents)
    largest = (max(each, key=lambda value: np.prod(value.shape)) for each in found)
    return [np.atleast_1d(widen(each.read())) for each in largest]


def _both(fault: Fault) -> tuple[Array, Array] | None:
    """The target's and the baseline's, with micro-batches joined."""
    ours, theirs = _cotangents(fault.ours), _cotangents(fault.theirs)
    is_alike = len({part.shape[1:] for part in ours + theirs}) == 1
    if not is_alike or sum(map(len, ours)) != sum(map(len, theirs)):
        return None
    return np.concatenate(ours), np.concatenate(theirs)


def _counted(cotangent: Array, axis: int = -1) -> Array:
    """The positions that count towards the loss; `axis` runs over one position's classes."""
    return np.asarray(cotangent.any(axis, keepdims=True))


def _scaled(fault: Fault, factor: float) -> Account:
    times, side = (1 / factor, "target") if abs(factor) < 1 else (factor, "baseline")
    why = "its mean divides by another count of tokens, as when padding is counted"
    if abs(times - round(times)) < 1e-3 * abs(times):
        why = f"the {side}'s reduction is a sum of {round(times)} terms, or it has a loss scale"
    if len(fault.ours.passes) > 1 or not fault.ours.raw:
        why += "; see its gradient accumulation"
    return Account(
        "loss_scale",
        f"The target's loss is scaled by {1 / factor:.4g}: {why}",
        "Divide the target's loss by the count that the baseline divides by.",
        f"the loss times {factor:.4g}",
        lambda _step, _index, old: old * factor,
    )


def _accumulated(fault: Fault, counts: list[int]) -> Account:
    def reweigh(theirs: Step, _index: int, old: Array) -> Array:
        steps = window(fault.inquiry.steps, theirs.number)
        total = sum(_counted(part).sum() for step in steps for part in _cotangents(step))
        return old * _counted(old).sum() * len(counts) / total

    return Account(
        "accumulation",
        "Gradient accumulation averages the mean losses of micro-batches with unequal token counts "
        f"({', '.join(map(str, counts[:MOST_COUNTS]))}); the baseline weights every token alike",
        "Sum each micro-batch's loss, and divide by the tokens of the whole batch.",
        "each micro-batch weighted by its tokens",
        reweigh,
        "config",
    )


def _ignored(expected: Array, actual: Array, axis: int, faint: float) -> Iterator[Account]:
    def without(step: Step, index: int, old: Array) -> Array:
        kept = _counted(_cotangents(step)[index], axis)
        return old * kept * _counted(old, axis).sum() / kept.sum()

    theirs = _counted(expected, axis)
    extra = (_counted(actual, axis) & ~theirs).sum()
    if extra and fit([(actual * theirs, expected)])[1] <= faint:
        yield Account(
            "ignored_labels",
            f"The target's loss counts {extra} positions of padding whose labels the baseline "
            "masks, to ignore them",
            "Mask those labels, or pass the baseline's ignore_index.",
            "those positions left out",
            without,
            "data",
        )


def _smoothed(expected: Array, actual: Array, axis: int, faint: float) -> Iterator[Account]:
    def smoothing(cotangent: Array) -> Array:
        rows, is_label = _counted(cotangent, axis), cotangent == cotangent.min(axis, keepdims=True)
        return (is_label - 1 / cotangent.shape[axis]) * rows / max(rows.sum(), 1)

    amount, left = fit([(smoothing(expected), expected - actual)])
    if left <= 100 * faint:
        yield Account(
            "label_smoothing",
            f"The target's loss has {abs(amount):.3g} {'less' if amount > 0 else 'more'} label "
            "smoothing than the baseline's",
            "Smooth the target's labels as the baseline does.",
            f"the smoothing changed by {amount:.3g}",
            lambda step, index, old: old + amount * smoothing(_cotangents(step)[index]),
        )
