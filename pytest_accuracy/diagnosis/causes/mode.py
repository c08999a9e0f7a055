"""Training mode on one side only."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from pytest_accuracy.diagnosis.case import Case
from pytest_accuracy.diagnosis.hypothesis import Hypothesis, attributes_set
from pytest_accuracy.results.causes import Edit, Values

MODES = {True: "training", False: "eval"}


def differences(case: Case) -> Iterator[Hypothesis]:
    usual = case.stretch.partners[0].module
    wanted = {module: case.lab.partners.get(module, usual).training for module in case.modules}
    wrong = [module for module in case.modules if module.training != wanted[module]]
    if not wrong:
        return
    is_training = wrong[0].training
    call = case.target.runtime.mode_call(training=not is_training)

    @contextmanager
    def mend() -> Iterator[None]:
        with ExitStack() as stack:
            for module in wrong:
                stack.enter_context(attributes_set(module.native, training=wanted[module]))
            yield

    hint = f"Call model.{call} on the target before comparing."
    if not is_training:
        hint = f"If the baseline was left so by mistake, put it in eval mode; else call {call}."
    yield Hypothesis(
        kind="mode",
        mistake=(is_training,),
        domain="config",
        summary=f"The target's {wrong[0].type} is in {MODES[is_training]} mode; "
        f"the baseline's is in {MODES[not is_training]} mode.",
        hint=hint,
        change=f"{MODES[not is_training]} mode",
        mend=mend,
        values=[Values(name="mode", baseline=MODES[not is_training], target=MODES[is_training])],
        edits=_edits(case, call) if is_training else [],
    )


def _edits(case: Case, call: str) -> list[Edit]:
    """At the call that builds the model; a fixer goes on from there to the factory's return."""
    file, built = case.sources.constructor_calls(case.target.structure.root)
    if file is None or case.sides.baseline.structure.root.training:
        return []
    return [case.sources.edit(file, each, action="set_eval_mode", new=call) for each in built[:1]]
