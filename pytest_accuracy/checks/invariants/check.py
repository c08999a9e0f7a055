"""`accuracy.invariants`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from pytest_accuracy.checks.context import Args, Context, Kwargs
from pytest_accuracy.checks.invariants.claims import Judge, Measured, NotRepeatable
from pytest_accuracy.checks.invariants.locating import findings
from pytest_accuracy.checks.invariants.rules import Rules
from pytest_accuracy.checks.variations.example import Example
from pytest_accuracy.checks.variations.running import forget_tensors, layers_shown, quietly
from pytest_accuracy.engine.conclude import add_causes, conclude, divergence_of, with_count
from pytest_accuracy.engine.judging.gaps import Gap, worst
from pytest_accuracy.engine.judging.limits import precision_of
from pytest_accuracy.engine.lab import Lab, diagnose
from pytest_accuracy.engine.sides import random_weights
from pytest_accuracy.errors import CannotCheck, NotApplicable
from pytest_accuracy.messages import joined, say, sentences
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.results.check import Symptom
from pytest_accuracy.results.invariants import Invariants, Rule
from pytest_accuracy.results.text import count, figure
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.settings import RULES

USUAL_RULES = RULES[:4]


def invariants(context: Context, /, *args: Any, **kwargs: Any) -> Invariants:
    """Holds the target to itself: a sample's result must not depend on its batch, on padding or on
    an earlier call, and cached steps must equal the full pass. `using(rules=...)` chooses others.
    """
    settings = context.settings
    with _target(context, args, kwargs) as (model, example):
        first = context.runner(model, *example.call, Store(settings.memory_mb))
        environment = first.environment(first.calls[0].inputs.values())
        if first.has_collectives:
            raise CannotCheck(say("invariants.several_ranks"))
        example.study((first,), settings.padding)
        judge = Judge(context, model, precision_of(first.structure, first.calls))
        forget_tensors(first.calls)
        result = Invariants(verdict="pass", target=environment)
        with quietly(), layers_shown(model, shown=False):
            rules, broken = Rules(example, model, judge), {}
            for name in dict.fromkeys(settings.rules or USUAL_RULES):
                settings.progress(say("invariants.checking", rule=name))
                if found := _check(result, name, rules, judge):
                    broken[name] = found
            result.notes.append(say("invariants.no_baseline"))
            if first.is_compiled:
                result.warnings.append(say("warnings.rules_run_eagerly"))
        if broken:
            with quietly():
                return _failed(result, context, judge, broken)
        return _passed(result, is_asked=settings.rules is not None)


@contextmanager
def _target(context: Context, args: Args, kwargs: Kwargs) -> Iterator[tuple[Model, Example]]:
    """A baseline serves only to lend its weights, where the test says so."""
    settings, model = context.settings, context.model("target")
    with ExitStack() as stack:
        if settings.weights == "copy" and not context.has_one_model():
            call = Example((model,), args, kwargs).call
            model = stack.enter_context(context.prepared(*call))[1]
        else:
            stack.enter_context(context.placed(model))
        if settings.weights == "random":
            store = Store(settings.memory_mb / 4)
            stack.enter_context(model.with_weights(random_weights(model.structure), store))
        yield model, Example((model,), args, kwargs)


def _check(result: Invariants, name: str, rules: Rules, judge: Judge) -> Measured | None:
    """Adds the rule's row to the result. Returns the first claim that is broken."""
    gaps: list[Gap] = []
    held, obstacles, reason = [], [], say("invariants.nothing_to_compare")
    try:
        for claim in rules.claims(name):
            try:
                found = judge.measure(claim)
            except NotRepeatable:
                raise
            except CannotCheck as crash:
                obstacles.append(say("common.colon", first=claim.words, second=str(crash)))
                continue
            if found.gap and found.fails:
                result.rules.append(_row(name, found.gap, claim.words))
                return found
            forget_tensors([*found.small.calls, *found.large])
            result.warnings += [say("warnings.rule_ties", rule=name)] * found.has_ties
            if found.gap:
                gaps.append(found.gap)
                held.append(claim.words)
    except NotApplicable as why:
        reason = str(why)
    except NotRepeatable:
        raise
    except CannotCheck as error:
        obstacles.append(str(error))
    result.warnings += [say("warnings.rule_unchecked", rule=name, reason=o) for o in obstacles[:1]]
    if gap := worst(gaps):
        result.rules.append(_row(name, gap, joined("common.semicolon", held)))
    else:
        result.rules.append(Rule(name=name, outcome="skip", detail=next(iter(obstacles), reason)))
    return None


def _row(name: str, gap: Gap, detail: str) -> Rule:
    outcome: Any = "fail" if gap.is_fault else "pass"
    return Rule(name=name, outcome=outcome, error=gap.error, limit=gap.limit, detail=detail)


def _passed(result: Invariants, is_asked: bool) -> Invariants:
    held = [each.name for each in result.rules if each.outcome == "pass"]
    skipped = [
        say("invariants.not_checked", rule=each.name, reason=each.detail)
        for each in result.rules
        if each.outcome == "skip"
    ]
    if not held or (skipped and is_asked):
        raise CannotCheck(sentences(*skipped))
    result.notes += skipped
    result.headline = say("invariants.held", rules=count(len(held), "rule"), names=", ".join(held))
    return result


def _failed(
    result: Invariants, context: Context, judge: Judge, broken: dict[str, Measured]
) -> Invariants:
    evidence = [
        say(
            "invariants.differs",
            words=found.claim.words,
            name=found.gap.name or say("common.the_output"),
            error=figure(found.gap.error),
            limit=figure(found.gap.limit),
        )
        for found in broken.values()
        if found.gap
    ]
    summary = say("invariants.broken", names=joined("common.and", broken), number=len(broken))
    result.verdict, result.symptoms = "fail", [Symptom(kind="wrong_output", evidence=evidence)]
    result.headline = with_count(result, summary)

    def explain(lab: Lab) -> None:
        found = (each for rule in broken for each in findings(lab, judge, rule, broken[rule]))
        add_causes(result, conclude(found))

    diagnose(result, context.settings, explain)
    result.headline = with_count(result, summary)
    result.first_divergence = next(map(divergence_of, result.root_causes), None)
    return result
