"""The loss, or its gradient, differs although the model's outputs are the baseline's."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from pytest_accuracy.diagnosis.hypothesis import attributes_set
from pytest_accuracy.diagnosis.training import edits, labels
from pytest_accuracy.diagnosis.training.calls import other_arguments
from pytest_accuracy.diagnosis.training.inquiry import Fault, Finding, Suspect, is_proven
from pytest_accuracy.diagnosis.training.raw import raw_gaps
from pytest_accuracy.numerics.dtypes import Array, widen
from pytest_accuracy.results.causes import Domain
from pytest_accuracy.training.sizes import fit
from pytest_accuracy.training.step import Step, Use

Reweigh = Callable[[Step, int, Array], Array]


@dataclass
class Account:
    """How the gradient of the target's loss relates to the baseline's."""

    kind: str
    words: str
    hint: str
    change: str
    reweigh: Reweigh
    domain: Domain = "api_parameters"


def explain(fault: Fault) -> list[Finding]:
    theirs, ours = labels.losses(fault.theirs), labels.losses(fault.ours)
    known: dict[object, Suspect] = {}
    for index, uses in enumerate(zip(theirs, ours, strict=False)):
        for each in (*other_arguments(fault, *uses, "loss"), *labels.differences(fault, index)):
            known.setdefault(each.key, each)
    findings = fault.prove(list(known.values()))
    if is_proven(findings):
        return findings
    account = next(_accounts(fault), None)
    context = f"The loss is {fault.ours.loss:.6g} for the baseline's {fault.theirs.loss:.6g}"
    if fault.subject != "the loss":
        context = "The loss is right, but not its gradient"
    elif agrees(fault) and not account:
        context += ", though its gradient is right: only the returned value differs"
    context = f"{account.words}." if account else f"{context} in step {fault.number}."
    proven: list[Finding] = []
    if account and account.kind == "accumulation":
        proven = _prove_account(fault, account)
    if not is_proven(proven):
        sources = [edits.stops_removed, edits.guards, edits.slips]
        codes = edits.step_codes(fault, "loss|step")
        stage = "loss" if fault.subject == "the loss" else "backward"
        proven = fault.prove(
            (), edits.edits(fault, codes, sources, context, domain="model", stage=stage)
        )
        for each in proven:
            if account or each.suspect.kind in ("code_argument", "code_constant"):
                each.suspect.domain = account.domain if account else "api_parameters"
    if account and not proven:
        proven = _prove_account(fault, account)
    for each in findings if is_proven(proven) else ():
        each.status = "refuted"
    measured = Suspect(
        kind="unexplained",
        mistake=("loss",),
        domain="model",
        stage="loss",
        summary=f"Unexplained: {context} It calls {_names(ours)}; the baseline {_names(theirs)}.",
        hint="Next, make the loss a module on each side and `compare` those on the same logits.",
        places=[use.place for use in ours[:1]],
    )
    return fault.or_else([*proven, *findings], measured)


def _names(uses: list[Use]) -> str:
    return ", ".join(dict.fromkeys(use.name for use in uses)) or "no built-in loss"


def _prove_account(fault: Fault, account: Account) -> list[Finding]:
    """The returned loss cannot be changed from outside, but the gradients can."""
    suspect = Suspect(
        kind=account.kind,
        domain=account.domain,
        stage="loss",
        summary=f"{account.words}.",
        hint=account.hint,
        change=account.change,
        mend=lambda: attributes_set(fault.bench, reweigh=account.reweigh),
        places=[use.place for use in labels.losses(fault.ours)[:1]],
    )
    measure = partial(raw_gaps, up_to_scale=account.kind == "accumulation")
    return fault.measured_by("the gradients", measure).prove([suspect])


def _cotangents(step: Step) -> list[Array]:
    """For each pass that has one, the gradient of its largest output."""
    found = (made.cotangents.values() for made in step.passes if made.cotangents)
    return [
        np.atleast_1d(widen(max(each, key=lambda v: np.prod(v.shape)).read())) for each in found
    ]


def _joined(step: Step) -> Array | None:
    parts = _cotangents(step)
    is_alike = len({part.shape[1:] for part in parts}) == 1
    return np.concatenate(parts) if is_alike else None


def agrees(fault: Fault) -> bool:
    """Whether the loss's gradient is the baseline's up to a scale, as far as that can be seen."""
    expected, actual = _joined(fault.theirs), _joined(fault.ours)
    if expected is None or actual is None or expected.shape != actual.shape:
        return True
    return fit([(actual, expected)])[1] <= fault.bench.near / 10


def _accounts(fault: Fault) -> Iterator[Account]:
    expected, actual = _joined(fault.theirs), _joined(fault.ours)
    if expected is None or actual is None or expected.shape != actual.shape:
        return
    near = fault.bench.near / 10
    factor, left = fit([(actual, expected)])
    if left <= near:
        if abs(factor - 1) > near:
            yield _scaled(fault, factor)
        return
    parts = _cotangents(fault.ours)
    wanted = np.split(expected, np.cumsum([len(part) for part in parts])[:-1])
    fits = [fit([pair]) for pair in zip(parts, wanted, strict=True)]
    if all(each <= near for _, each in fits):
        yield _accumulated([_counted(part).sum() for part in parts])
    for axis in dict.fromkeys((actual.ndim - 1, min(1, actual.ndim - 1))):
        yield from _by_rows(expected, actual, axis, near)


def _counted(cotangent: Array, axis: int = -1) -> Array:
    return np.asarray(cotangent.any(axis, keepdims=True))


def _scaled(fault: Fault, factor: float) -> Account:
    times, side = (1 / factor, "target") if abs(factor) < 1 else (factor, "baseline")
    words = f"The target's loss has {1 / factor:.4g} times the baseline's gradient"
    if len(fault.ours.passes) > 1:
        words += f", accumulated over {len(fault.ours.passes)} micro-batches"
    if abs(times - round(times)) < 1e-3 * abs(times):
        words += f": the {side}'s reduction is a sum of {round(times)} terms, not their mean, or it has a loss scale"
    else:
        words += ": its mean divides by another count of tokens, as when ignored padding is counted"
    change = f"the loss times {factor:.4g}"
    hint = "Divide the target's loss by the count that the baseline divides by."
    return Account("loss_scale", words, hint, change, lambda _step, _index, old: old * factor)


def _accumulated(counts: list[int]) -> Account:
    def reweigh(theirs: Step, index: int, old: Array) -> Array:
        """Each mean times its count is a sum; the one scale that is left is not the fault."""
        return old * _counted(old).sum() * len(counts) / _counted(_joined(theirs)).sum()  # type: ignore[arg-type]

    return Account(
        "accumulation",
        f"Gradient accumulation averages the mean losses of micro-batches with unequal token "
        f"counts ({', '.join(map(str, counts[:8]))}); the baseline weights every token alike",
        "Sum each micro-batch's loss, and divide by the tokens of the whole batch.",
        "each micro-batch weighted by its tokens",
        reweigh,
        "config",
    )


def _by_rows(expected: Array, actual: Array, axis: int, near: float) -> Iterator[Account]:
    """A row is one position's classes."""
    theirs, ours = _counted(expected, axis), _counted(actual, axis)
    if (extra := (ours & ~theirs).sum()) and fit([(actual * theirs, expected)])[1] <= near:

        def without(step: Step, index: int, old: Array) -> Array:
            kept = _counted(_cotangents(step)[index], axis)
            return old * kept * _counted(old, axis).sum() / kept.sum()

        words = f"The target's loss counts {extra} positions whose labels the baseline ignores, as padding"
        hint = "Mask those labels, or pass the baseline's ignore_index."
        yield Account("ignored_labels", words, hint, "those positions left out", without, "data")

    def smoothing(cotangent: Array) -> Array:
        rows = _counted(cotangent, axis)
        is_label = cotangent == cotangent.min(axis, keepdims=True)
        return (is_label - 1 / cotangent.shape[axis]) * rows / rows.sum()

    amount, left = fit([(smoothing(expected), expected - actual)])
    if left <= 100 * near:
        words = f"The target's loss has {abs(amount):.3g} {'less' if amount > 0 else 'more'} label smoothing than the baseline's"
        yield Account(
            "label_smoothing",
            words,
            "Smooth the target's labels as the baseline does.",
            f"the smoothing changed by {amount:.3g}",
            lambda step, index, old: old + amount * smoothing(_cotangents(step)[index]),
        )
