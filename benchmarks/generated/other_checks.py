"""Runs `explore` or `invariants` on a right pair, where any alarm is a false one."""

from __future__ import annotations

import traceback

from benchmarks.generated.judge import Judgement
from benchmarks.generated.pairs import written
from benchmarks.generated.programs import Program
from benchmarks.generated.truth import truth_of
from pytest_accuracy import Accuracy, AccuracyError
from pytest_accuracy.checks.context import Context
from pytest_accuracy.settings import Settings

CHECKS = ("explore", "invariants")


def promised_rules(program: Program) -> list[str]:
    """Some blocks keep state or look across the padding on purpose."""
    features = {(block.kind, name) for block in program.blocks for name in block.features}
    spreads = {("convolution", "max_pool"), ("convolution", "excitation"), ("state", "buffer")}
    has_state = any(kind == "state" for kind, _ in features)
    rules = ["batch", *["earlier_call"] * (not has_state)]
    return rules + ["padding"] * bool(program.padding and not features & spreads)


def verdict(program: Program, check: str) -> Judgement:
    with written(program) as pair:
        if truth_of(program, pair.builder) != "right":
            return Judgement("not judged")
        settings = Settings(
            baseline=lambda: pair.model("baseline"),
            target=lambda: pair.model("target"),
            weights=program.weights,
            rules=promised_rules(program),
            diagnosis_seconds=0,
        )
        try:
            getattr(Accuracy._within(Context(settings)), check)(**program.inputs()[0])
        except AccuracyError as error:
            evidence = [line for each in error.result.symptoms for line in each.evidence]
            return Judgement(error.result.verdict, "\n".join([str(error), *evidence]))
        except Exception:
            return Judgement("exception", traceback.format_exc(-6))
        return Judgement("pass")
