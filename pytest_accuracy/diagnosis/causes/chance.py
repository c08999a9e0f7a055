"""A target that differs from itself between runs, while the baseline does not."""

from __future__ import annotations

from pytest_accuracy.diagnosis.case import Case
from pytest_accuracy.diagnosis.hypothesis import Hypothesis, Outcome
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.results.text import figure
from pytest_accuracy.runtimes.model import SEED

RANDOM_WORDS = ("dropout", "bernoulli", "rand", "normal", "uniform", "multinomial")


def explain(case: Case) -> Outcome | None:
    once, again = case.rerun(), case.rerun(seed=SEED + 1)
    if once is None or again is None:
        return None
    spread = relative_error(once, again)
    if case.closes(spread) or spread < min(case.error, 1) / 10:
        return None
    drawn = [
        operation
        for operation in case.stretch.trace()
        if operation.word.removeprefix("standard").startswith(RANDOM_WORDS)
    ]
    source = f": {drawn[0].name} draws random numbers, as in training" if drawn else ""
    hypothesis = Hypothesis(
        kind="random",
        mistake=(drawn[0].place,) if drawn else (),
        domain="config",
        summary=f"The target varies by {figure(spread)} between two runs and the baseline does "
        f"not{source}.",
        hint="Switch the randomness off outside training, or remove state kept between calls.",
        change=f"{drawn[0].name} left out" if drawn else "",
        places=drawn[0].places[:1] if drawn else [],
        operator=drawn[0].word if drawn else None,
        evidence=[f"Two runs of the target on equal inputs are {figure(spread)} apart."],
    )
    return Outcome(hypothesis, "suspected")
