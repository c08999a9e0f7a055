"""Laws by which the gradient of the target's loss may differ, whoever wrote the loss."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from pytest_accuracy.checks.training.causes.cotangents import Cotangent, most_telling, parts_of
from pytest_accuracy.checks.training.fault import TrainingFault
from pytest_accuracy.errors import CannotChange
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.norms import fit
from pytest_accuracy.results.causes import Domain
from pytest_accuracy.traces.steps import Step

MOST_COUNTS = 8


@dataclass
class Account:
    kind: str
    words: str
    hint: str
    change: str
    law: Callable[[Step, int, Array], Array]
    """From the baseline's step, a pass's index and its cotangent: the cotangent put right."""
    domain: Domain = "api_parameters"
    output: str | None = None
    """The target's that it is about; None for all."""


def accounts(fault: TrainingFault) -> Iterator[Account]:
    if (found := most_telling(fault)) is None:
        return
    actual, faint = found.actual, fault.bench.faint
    factor, left = fit([(actual, found.expected)])
    if left <= faint and abs(factor - 1) <= faint:
        return
    if not found.is_odd:
        yield from _accumulated(fault, found, is_uniform=left <= faint)
    if left <= faint:
        yield _term_weight(found, factor) if found.is_odd else _scaled(fault, factor)
    if np.allclose(actual - found.expected, 1, rtol=0, atol=faint):
        yield Account(
            "summed_outputs",
            say("training.output_differentiated"),
            say("training.pass_has_aux"),
            say("training.loss_alone"),
            lambda _step, _index, old: old - 1,
            output=found.name,
        )
    for axis in dict.fromkeys((actual.ndim - 1, 1)) if actual.ndim > 1 else ():
        yield from _ignored(found, axis, faint)
        yield from _smoothed(found, axis, faint)


def _baselines_cotangent(step: Step, name: str, index: int, like: Array) -> Array:
    parts = parts_of(step, name)
    if index >= len(parts) or parts[index].shape != like.shape:
        raise CannotChange(say("training.batches_cut_differently"))
    return parts[index]


def _counted(cotangent: Array, axis: int = -1) -> Array:
    """The positions that count towards the loss; `axis` runs over one position's classes."""
    return np.asarray(cotangent.any(axis, keepdims=True))


def _term_weight(found: Cotangent, factor: float) -> Account:
    return Account(
        "loss_term",
        say("training.term_weight_differs", baseline_name=found.their_name, factor=1 / factor),
        say("training.fix_term_weight"),
        say("training.term_times", factor=factor),
        lambda _step, _index, old: old * factor,
        output=found.name,
    )


def _scaled(fault: TrainingFault, factor: float) -> Account:
    times, side = (1 / factor, "target") if abs(factor) < 1 else (factor, "baseline")
    why = say("training.other_token_count")
    if abs(times - round(times)) < 1e-3 * abs(times):
        why = say("training.summed_loss", side=side, times=round(times))
    if len(fault.ours.passes) > 1 or not fault.ours.raw:
        why += say("training.see_accumulation")
    return Account(
        "loss_scale",
        say("training.loss_scaled", factor=1 / factor, why=why),
        say("training.divide_loss"),
        say("training.loss_times", factor=factor),
        lambda _step, _index, old: old * factor,
    )


def _accumulated(fault: TrainingFault, found: Cotangent, is_uniform: bool) -> Iterator[Account]:
    """Each micro-batch has the baseline's gradient, at a scale of its own."""

    def tokens_until_update(number: int) -> list[int]:
        steps = fault.inquiry.window(number)
        return [_counted(p).sum() for step in steps for p in parts_of(step, found.their_name)]

    def law(theirs: Step, _index: int, old: Array) -> Array:
        return old * _counted(old).sum() * len(counts) / sum(tokens_until_update(theirs.number))

    parts = parts_of(fault.ours, found.name)
    wanted = np.split(found.expected, np.cumsum([len(part) for part in parts])[:-1])
    if not parts or any(fit([p])[1] > fault.bench.faint for p in zip(parts, wanted, strict=True)):
        return
    counts = [_counted(part).sum() for part in parts]
    if is_uniform:  # The micro-batches may then be steps of their own.
        counts = tokens_until_update(fault.number)
        if len(fault.inquiry.window(fault.number)) == 1 or len(set(counts)) == 1:
            return
    yield Account(
        "accumulation",
        say("training.unequal_micro_batches", counts=", ".join(map(str, counts[:MOST_COUNTS]))),
        say("training.weight_by_tokens"),
        say("training.weighted_by_tokens"),
        law,
        "config",
    )


def _ignored(found: Cotangent, axis: int, faint: float) -> Iterator[Account]:
    def without(step: Step, index: int, old: Array) -> Array:
        kept = _counted(_baselines_cotangent(step, found.their_name, index, old), axis)
        return old * kept * _counted(old, axis).sum() / kept.sum()

    theirs = _counted(found.expected, axis)
    extra = (_counted(found.actual, axis) & ~theirs).sum()
    if extra and theirs.any() and fit([(found.actual * theirs, found.expected)])[1] <= faint:
        yield Account(
            "ignored_labels",
            say("training.padding_counted", extra=extra),
            say("training.mask_labels"),
            say("training.padding_left_out"),
            without,
            "data",
            found.name,
        )


def _smoothed(found: Cotangent, axis: int, faint: float) -> Iterator[Account]:
    def smoothing(cotangent: Array) -> Array:
        rows, is_label = _counted(cotangent, axis), cotangent == cotangent.min(axis, keepdims=True)
        return (is_label - 1 / cotangent.shape[axis]) * rows / max(rows.sum(), 1)

    def law(step: Step, index: int, old: Array) -> Array:
        return old + amount * smoothing(_baselines_cotangent(step, found.their_name, index, old))

    amount, left = fit([(smoothing(found.expected), found.expected - found.actual)])
    if left <= 100 * faint:
        yield Account(
            "label_smoothing",
            say(
                "training.smoothing_differs",
                amount=abs(amount),
                which=say("training.less" if amount > 0 else "training.more"),
            ),
            say("training.smooth_labels"),
            say("training.smoothing_changed", amount=amount),
            law,
            output=found.name,
        )
