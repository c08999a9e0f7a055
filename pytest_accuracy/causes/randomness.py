"""A target that differs from itself between runs, while the baseline does not."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Hypothesis, once_per_fault
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.results.text import figure
from pytest_accuracy.traces.runner import SEED

RANDOM_WORDS = ("dropout", "bernoulli", "rand", "normal", "uniform", "multinomial")


@register("guess", order=61, only=LayerFault)
def guesses(fault: LayerFault) -> Iterator[Hypothesis]:
    """Only if an operation draws random numbers. A kernel that returns unwritten memory varies
    too, and then the search for its line says more.
    """
    if (found := observed(fault)) and found.places:
        yield found


@once_per_fault
def observed(fault: LayerFault) -> Hypothesis | None:
    if fault.segment.is_free:
        return None
    once, again = fault.rerun().result, fault.rerun(seed=SEED + 1).result
    if once is None or again is None:
        return None
    spread = relative_error(once, again)
    if spread <= fault.limit or spread < min(fault.error, 1) / 10:
        return None
    operations = fault.traced().operations
    drawn = [op for op in operations if op.word.removeprefix("standard").startswith(RANDOM_WORDS)]
    source = say("causes.draws_random_numbers", name=drawn[0].name) if drawn else ""
    return Hypothesis(
        kind="random",
        mistake=(drawn[0].place,) if drawn else (),
        domain="config",
        summary=say("causes.target_varies", spread=figure(spread), source=source),
        hint=say("causes.switch_off_randomness"),
        places=drawn[0].places[:1] if drawn else [],
        operator=drawn[0].word if drawn else None,
        evidence=[say("causes.two_runs_apart", spread=figure(spread))],
    )
