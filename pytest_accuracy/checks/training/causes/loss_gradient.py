"""The gradient that the loss sends to the model's outputs, and how the target's may differ.

Each relation is fitted to that gradient, so it applies however the loss was written.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from pytest_accuracy.checks.training.fault import TrainingFault
from pytest_accuracy.errors import CannotChange
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, widen
from pytest_accuracy.numerics.norms import fit
from pytest_accuracy.results.causes import Domain
from pytest_accuracy.traces.steps import Step

MOST_COUNTS = 8


@dataclass
class Cotangent:
    """The gradient at one output, with the step's passes joined along the batch."""

    name: str
    baseline_name: str
    actual: Array
    expected: Array
    """Rescaled to the target's loss scale, where the other outputs reveal that scale."""
    is_odd: bool = False
    """This output's gradient differs in a way that the other outputs' gradients do not."""


def parts_of(step: Step, name: str) -> list[Array]:
    """The gradient at this output in each pass that has one."""
    found = (each.cotangents[name] for each in step.passes if name in each.cotangents)
    return [np.atleast_1d(widen(each.read())) for each in found]


def most_telling(fault: TrainingFault) -> Cotangent | None:
    """The output that stands out from the others; or else the largest."""
    found = sorted(_paired(fault), key=lambda each: -each.actual.size)
    if len(found) < 2:
        return next(iter(found), None)
    fit_limit, fits = fault.sides.fit_limit, [fit([(each.expected, each.actual)]) for each in found]
    factors = [factor for factor, residual in fits if residual <= fit_limit]

    def votes(factor: float) -> tuple[int, bool]:
        alike = sum(math.isclose(factor, other, rel_tol=fit_limit) for other in factors)
        return alike, math.isclose(factor, 1, rel_tol=fit_limit)

    scale = max(factors, key=votes, default=1.0)
    for each, (factor, residual) in zip(found, fits, strict=True):
        if residual > fit_limit or not math.isclose(factor, scale, rel_tol=fit_limit):
            return replace(each, expected=each.expected * scale, is_odd=bool(factors))
    return found[0]


def agrees(fault: TrainingFault) -> bool:
    """Whether the loss's gradient is the baseline's up to one factor. True if it is unknown."""
    if (found := most_telling(fault)) is None:
        return True
    return not found.is_odd and fit([(found.actual, found.expected)])[1] <= fault.sides.fit_limit


def _paired(fault: TrainingFault) -> list[Cotangent]:
    names = {target: baseline for (_, target), baseline in fault.pair.outputs.items()}
    if not names:  # The sides cut their batches differently, so no shapes are equal.
        names = dict(zip(_largest(fault.target_step), _largest(fault.baseline_step), strict=False))
    found = []
    for name, baseline_name in names.items():
        baseline = parts_of(fault.baseline_step, baseline_name)
        target = parts_of(fault.target_step, name) or [0 * each for each in baseline]
        baseline = baseline or [0 * each for each in target]
        is_alike = len({part.shape[1:] for part in target + baseline}) == 1
        if is_alike and sum(map(len, target)) == sum(map(len, baseline)):
            actual, expected = np.concatenate(target), np.concatenate(baseline)
            found.append(Cotangent(name, baseline_name, actual, expected))
    return [each for each in found if each.actual.any() or each.expected.any()]


def _largest(step: Step) -> list[str]:
    sizes = {n: math.prod(v.shape) for each in step.passes for n, v in each.cotangents.items()}
    return sorted(sizes, key=lambda name: -sizes[name])[:1]


@dataclass
class Relation:
    """One way in which the gradient of the target's loss differs from the baseline's."""

    kind: str
    summary: str
    hint: str
    label: str
    corrected: Callable[[Step, int, Array], Array]
    domain: Domain = "api_parameters"
    output: str | None = None
    """This and `corrected` are as in ReweighOutputs."""


def relations(fault: TrainingFault) -> Iterator[Relation]:
    if (found := most_telling(fault)) is None:
        return
    actual, fit_limit = found.actual, fault.sides.fit_limit
    factor, residual = fit([(actual, found.expected)])
    if residual <= fit_limit and abs(factor - 1) <= fit_limit:
        return
    if not found.is_odd:
        yield from _accumulated(fault, found, is_uniform=residual <= fit_limit)
    if residual <= fit_limit:
        yield _term_weight(found, factor) if found.is_odd else _scaled(fault, factor)
    if np.allclose(actual - found.expected, 1, rtol=0, atol=fit_limit):
        yield Relation(
            "summed_outputs",
            say("training.output_differentiated"),
            say("training.pass_has_aux"),
            say("training.loss_alone"),
            lambda _step, _index, old: old - 1,
            output=found.name,
        )
    if actual.ndim > 1:
        for axis in dict.fromkeys((actual.ndim - 1, 1)):  # The classes come last, or second.
            yield from _ignored(found, axis, fit_limit)
            yield from _smoothed(found, axis, fit_limit)


def _baselines_cotangent(step: Step, name: str, index: int, like: Array) -> Array:
    parts = parts_of(step, name)
    if index >= len(parts) or parts[index].shape != like.shape:
        raise CannotChange(say("training.batches_cut_differently"))
    return parts[index]


def _counted(cotangent: Array, axis: int = -1) -> Array:
    """The positions that count towards the loss; `axis` runs over one position's classes."""
    return np.asarray(cotangent.any(axis, keepdims=True))


def _term_weight(found: Cotangent, factor: float) -> Relation:
    return Relation(
        "loss_term",
        say("training.term_weight_differs", output=found.baseline_name, factor=1 / factor),
        say("training.compare_losses"),
        say("training.term_times", factor=factor),
        lambda _step, _index, old: old * factor,
        output=found.name,
    )


def _scaled(fault: TrainingFault, factor: float) -> Relation:
    times, side = (1 / factor, "target") if abs(factor) < 1 else (factor, "baseline")
    why = say("training.other_token_count")
    if abs(times - round(times)) < 1e-3 * abs(times):
        why = say("training.summed_loss", side=side, times=round(times))
    if len(fault.target_step.passes) > 1 or not fault.target_step.raw:
        why += say("training.see_accumulation")
    return Relation(
        "loss_scale",
        say("training.loss_scaled", factor=1 / factor, why=why),
        say("training.compare_losses"),
        say("training.loss_times", factor=factor),
        lambda _step, _index, old: old * factor,
    )


def _accumulated(fault: TrainingFault, found: Cotangent, is_uniform: bool) -> Iterator[Relation]:
    """Each micro-batch has the baseline's gradient, at a scale of its own."""

    def tokens_until_update(number: int) -> list[int]:
        steps = fault.diagnosis.window(number)
        return [_counted(p).sum() for step in steps for p in parts_of(step, found.baseline_name)]

    def corrected(baseline: Step, _index: int, old: Array) -> Array:
        return old * _counted(old).sum() * len(counts) / sum(tokens_until_update(baseline.number))

    parts = parts_of(fault.target_step, found.name)
    wanted = np.split(found.expected, np.cumsum([len(part) for part in parts])[:-1])
    if not parts or any(
        fit([p])[1] > fault.sides.fit_limit for p in zip(parts, wanted, strict=True)
    ):
        return
    counts = [_counted(part).sum() for part in parts]
    if is_uniform:  # The micro-batches may then be steps of their own.
        counts = tokens_until_update(fault.number)
        if len(fault.diagnosis.window(fault.number)) == 1 or len(set(counts)) == 1:
            return
    yield Relation(
        "accumulation",
        say("training.unequal_micro_batches", counts=", ".join(map(str, counts[:MOST_COUNTS]))),
        say("training.weight_by_tokens"),
        say("training.weighted_by_tokens"),
        corrected,
        "config",
    )


def _ignored(found: Cotangent, axis: int, fit_limit: float) -> Iterator[Relation]:
    def without(step: Step, index: int, old: Array) -> Array:
        kept = _counted(_baselines_cotangent(step, found.baseline_name, index, old), axis)
        return old * kept * _counted(old, axis).sum() / kept.sum()

    baseline = _counted(found.expected, axis)
    extra = (_counted(found.actual, axis) & ~baseline).sum()
    if (
        extra
        and baseline.any()
        and fit([(found.actual * baseline, found.expected)])[1] <= fit_limit
    ):
        yield Relation(
            "ignored_labels",
            say("training.padding_counted", extra=extra),
            say("training.mask_labels"),
            say("training.padding_left_out"),
            without,
            "data",
            found.name,
        )


def _smoothed(found: Cotangent, axis: int, fit_limit: float) -> Iterator[Relation]:
    def smoothing(cotangent: Array) -> Array:
        rows, is_label = _counted(cotangent, axis), cotangent == cotangent.min(axis, keepdims=True)
        return (is_label - 1 / cotangent.shape[axis]) * rows / max(rows.sum(), 1)

    def corrected(step: Step, index: int, old: Array) -> Array:
        return old + amount * smoothing(_baselines_cotangent(step, found.baseline_name, index, old))

    amount, residual = fit([(smoothing(found.expected), found.expected - found.actual)])
    if residual <= 100 * fit_limit:
        yield Relation(
            "label_smoothing",
            say(
                "training.less_smoothing" if amount > 0 else "training.more_smoothing",
                amount=abs(amount),
            ),
            say("training.compare_losses"),
            say("training.smoothing_changed", amount=amount),
            corrected,
            output=found.name,
        )
