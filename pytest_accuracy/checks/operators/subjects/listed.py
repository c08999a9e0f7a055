"""A catalogue entry as tests: one for each of its forms and dtypes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_accuracy.catalogue import forms, known_gaps
from pytest_accuracy.catalogue.operators import TARGET_FORMS, OperatorEntry, shipped
from pytest_accuracy.catalogue.specs import FLOATS
from pytest_accuracy.checks.operators.comparing.pair import OperatorPair
from pytest_accuracy.checks.operators.examining import Examination, Subject
from pytest_accuracy.checks.operators.explaining.remedies import Remedy
from pytest_accuracy.checks.operators.inputs import generate
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.operators import Gap, OperatorParity
from pytest_accuracy.runtimes import registry
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.runtimes.operators import expressions, weights
from pytest_accuracy.runtimes.operators.implementation import Implementation
from pytest_accuracy.settings import Settings

# For each form: the triage step at which it may replace another.
STEPS = {"mint": "mint", "mindspore": "rewrite", "rewrite": "rewrite"}


@dataclass(frozen=True)
class Listed:
    entry: OperatorEntry
    form: str
    dtype: str
    own_files: Sequence[Path] = ()

    @property
    def id(self) -> str:
        return f"{self.entry.name}-{self.form}-{self.dtype}"


def listings(
    entry: OperatorEntry, framework: str, own_files: Sequence[Path] = ()
) -> Iterator[Listed]:
    fixed = [spec.dtype for spec in entry.inputs.values()]
    dtypes = [*FLOATS, *["int32"] * entry.integers]
    if all(fixed) and not entry.torch.startswith("nn."):  # A layer's weights still have a type.
        dtypes = [str(fixed[0])]
    given = [form for form in TARGET_FORMS if getattr(entry, form)] or ["mindspore"]
    for form in ["torch"] if framework == "torch" else given:
        # A form that means something else does so in every dtype.
        for dtype in dtypes[:1] if form == "unaligned" else dtypes:
            yield Listed(entry, form, dtype, own_files)


def examine(test: Listed, settings: Settings) -> OperatorParity:
    entry, form = test.entry, getattr(test.entry, test.form)
    torch = registry.named(settings.baseline_runtime or "torch")
    runtime = registry.named(settings.target_runtime or "mindspore")
    examination = Examination(settings)
    examination.result.from_catalogue = True
    baseline = expressions.implement(entry.torch, entry.inputs, torch, entry.training)
    try:
        target = _target(entry, form, baseline, runtime)
    except expressions.Absent as error:
        if form not in (None, f"mint.{entry.torch}"):
            raise
        examination.skip(entry.name, test.form, test.dtype, str(error))
        return examination.conclude(test.id)
    known = _known_on(runtime, test.own_files)
    crashing = known.crashes.get(test.id, [])
    cases = (
        weights.with_weights(case, baseline.weights, random=True)
        for case in generate(entry.inputs, test.dtype, expressions.constants(entry.torch))
        if case.family not in crashing and (test.form != "unaligned" or case.family == "ordinary")
    )
    subject = Subject(
        name=entry.name,
        form=test.form,
        pair=OperatorPair(baseline, target, settings.tolerance),
        cases={test.dtype: cases},
        remedies=lambda: list(_other_forms(test, baseline, runtime)),
        known=known.sizes.get(test.id, {}),
        erratic=known.erratic.get(test.id, ()),
    )
    examination.add(subject)
    cell = examination.result.cells[0]
    cell.calls = [entry.torch, form]
    if crashing and cell.status != "skip":
        cell.gaps += map(_crash, crashing)
        cell.status = "known_gap" if cell.status == "pass" else cell.status
    return examination.conclude(say("operators.in_dtype", name=form, dtype=test.dtype))


def _crash(family: str) -> Gap:
    text = say("operators.crashing_inputs", family=family)
    return Gap(inputs=family, part="output", kind="crashes", size=1, status="known", example=text)


def _known_on(runtime: Runtime, own_files: Sequence[Path] = ()) -> known_gaps.KnownGaps:
    device = (runtime.device or runtime.devices()[0]).partition(":")[0]
    version = runtime.versions()[runtime.framework]
    return known_gaps.known_for(runtime.framework, version, device, own_files)


def crashing_families(name: str, runtime: Runtime) -> set[str]:
    """The families on which a function or layer of this bare name is known to end the process."""
    families = set()
    for test, crashing in _known_on(runtime).crashes.items():
        entry, form, _ = test.split("-")
        if (forms.callee(getattr(shipped()[entry], form)) or "").endswith(f".{name}"):
            families |= set(crashing)
    return families


def _target(
    entry: OperatorEntry, form: str | None, baseline: Implementation, runtime: Runtime
) -> Implementation:
    if form is None:
        raise expressions.Absent(say("operators.no_mindspore_form", name=entry.name))
    target = expressions.implement(form, entry.inputs, runtime, entry.training)
    return replace(target, weights=weights.paired(baseline.weights, target.weights))


def _other_forms(test: Listed, baseline: Implementation, runtime: Runtime) -> Iterator[Remedy]:
    steps = {"torch": {}, "unaligned": STEPS | {"mindspore": "arguments"}}.get(test.form, STEPS)
    for name, step in steps.items():
        if name != test.form and (form := getattr(test.entry, name)):
            with suppress(expressions.Absent, CannotCheck):
                target = _target(test.entry, form, baseline, runtime)
                yield Remedy(step, say("common.use_code", code=form), target)  # type: ignore[arg-type]
