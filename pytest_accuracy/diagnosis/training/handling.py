"""Backward is right, but other gradients reach the optimizer: clipping, scaling, leftovers."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pytest_accuracy.diagnosis.hypothesis import attributes_set
from pytest_accuracy.diagnosis.training import edits
from pytest_accuracy.diagnosis.training.accounts import window
from pytest_accuracy.diagnosis.training.calls import other_argument
from pytest_accuracy.diagnosis.training.inquiry import Fault, Finding, Suspect, is_proven
from pytest_accuracy.diagnosis.training.raw import scale_of, times
from pytest_accuracy.numerics.dtypes import Array, dtype_named
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.results import causes
from pytest_accuracy.training.sizes import fit, norm, shared, total_norm
from pytest_accuracy.training.step import Step, Use, Values


@dataclass
class Treatment:
    """What one side does to its gradients on their way to the optimizer."""

    kind: str
    words: str
    size: float = 1.0
    apply: Callable[[Values], Values] | None = None


def explain(fault: Fault) -> list[Finding]:
    near, scale = fault.bench.faint, scale_of(fault.stride)
    theirs, ours = (_treatment(step, near) for step in (fault.theirs, fault.ours))
    if ours.kind == "other" and _has_leftovers(fault, near):
        ours = Treatment("leftovers", "lets them accumulate over steps, with no zero_grad")
    clips = _clips(fault.ours)
    summary = f"The target {ours.words}; the baseline {theirs.words}."
    summary = summary.replace(" them", " its gradients", 1)
    if theirs.kind == ours.kind == "none":
        summary = "The target hands them to the optimizer without unscaling or averaging them."
    if scale != 1:
        passes = len(fault.ours.passes) * len(window(fault.inquiry.steps, fault.number))
        why = f"accumulation over {passes} micro-batches" if passes > 1 else "a loss scale"
        summary = (
            f"Backward gives {scale:.4g} times the baseline's gradients, as from {why}. {summary}"
        )

    def treat(their_step: Step, our_step: Step) -> Values:
        assert theirs.apply is not None
        return theirs.apply(times(our_step.raw, 1 / scale))

    suspect = Suspect(
        kind="gradient_handling",
        mistake=(ours.kind, theirs.kind),
        domain="dtype" if ours.kind == "rounded" else "config",
        stage="update" if scale == 1 else "backward",
        summary=summary,
        hint=f"Between backward and the optimizer, do as the baseline does: it {theirs.words}.",
        change="the gradients treated as the baseline's are",
        mend=lambda: attributes_set(fault.bench, treat=treat),
        places=[use.place for use in clips[:1]],
        values=[causes.Values(name="gradients", baseline=theirs.words, target=ours.words)],
    )
    if scale != 1 and theirs.kind == "none":
        suspect.hint = (
            f"Unscale the gradients: divide them by {scale:.4g} before clipping or updating."
        )
    for use in clips[:1] if theirs.kind == "global" and scale == 1 else ():
        for name in (each for each in use.settings if each.endswith("_norm")):
            guess = other_argument(fault, use, name, theirs.size, "update")
            guess.summary = f"{use.name} has {name}={use.settings[name]}. {summary}"
            if is_proven(found := fault.prove((), [guess])):
                return found
    findings = fault.prove([suspect]) if theirs.apply else []
    if not is_proven(findings):
        codes = edits.step_codes(fault, "clip|step")
        guesses = edits.edits(fault, codes, [edits.slips], summary, domain="config", stage="update")
        findings = fault.prove((), guesses) or findings
    return findings if is_proven(findings) else fault.or_else([], suspect)


def _clips(step: Step) -> list[Use]:
    return [use for use in step.uses if use.name.startswith("clip")]


def _each(change: Callable[[Array], Array]) -> Callable[[Values], Values]:
    return lambda values: {path: Value.of(change(each.read())) for path, each in values.items()}


def _treatment(step: Step, near: float) -> Treatment:
    raw = {path: step.raw[path] for path in step.gradients if path in step.raw}
    for dtype in ("bfloat16", "float16"):
        if _fits_in(dtype, step.gradients) and not _fits_in(dtype, raw):
            return Treatment("rounded", f"rounds them to {dtype}")
    factor, left = fit(shared(raw, step.gradients))
    if left <= near:
        size = _rounded(total_norm(step.gradients.values()))
        if math.isclose(factor, 1, rel_tol=1e-5):
            return Treatment("none", "neither clips nor scales them", 1.0, dict)
        is_round = float(f"{size:.2g}") == size and float(f"{1 / factor:.4g}") != _rounded(
            1 / factor
        )
        if factor < 1 and (is_round or (_clips(step) and _rounded(1 / factor) % 1)):
            return Treatment(
                "global",
                f"clips them to a global norm of {size:g}",
                size,
                lambda values: times(values, min(1, size / total_norm(values.values()))),
            )
        return Treatment(
            "scaled", f"scales them by {factor:.4g}", factor, lambda v: times(v, factor)
        )
    most = _rounded(
        max(float(np.abs(each.read()).max(initial=0)) for each in step.gradients.values())
    )
    longest = _rounded(max(norm(each.read()) for each in step.gradients.values()))
    by_value = _each(lambda array: array.clip(-most, most))
    by_tensor = _each(lambda array: array * min(1, longest / (norm(array) or 1)))
    for treatment, apply in (
        (Treatment("value", f"clips them by value, at {most:g}", most), by_value),
        (Treatment("tensor", f"clips them to a norm of {longest:g} tensor by tensor"), by_tensor),
    ):
        if fit(shared(apply(raw), step.gradients))[1] <= near:
            treatment.apply = apply
            return treatment
    return Treatment("other", "changes them in some other way, or hands them over in another order")


def _fits_in(dtype: str, values: Values) -> bool:
    arrays = (each.read() for each in values.values())
    return all(
        np.array_equal(each.astype(dtype_named(dtype)).astype(each.dtype), each) for each in arrays
    )


def _rounded(size: float) -> float:
    return float(f"{size:.5g}")


def _has_leftovers(fault: Fault, near: float) -> bool:
    earlier = [step for step in fault.inquiry.steps[: fault.number - 1] if step.gradients]
    if not earlier:
        return False
    last, ours = fault.bench.twins.values(earlier[-1].gradients), fault.ours
    paths = last.keys() & ours.raw.keys() & ours.gradients.keys()
    pairs = ((last[p].read() + ours.raw[p].read(), ours.gradients[p].read()) for p in paths)
    return fit(pairs)[1] <= near
