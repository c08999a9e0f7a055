"""`accuracy.explore`."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from pytest_accuracy.checks.around_models import adopt
from pytest_accuracy.checks.context import RECORDED, Context
from pytest_accuracy.checks.exploration.plan import EXAMPLE, Plan
from pytest_accuracy.checks.exploration.reproducing import source_of
from pytest_accuracy.checks.exploration.shrinking import Shrinker
from pytest_accuracy.checks.exploration.trials import Trials
from pytest_accuracy.checks.forward.judging import compare_sides
from pytest_accuracy.checks.variations.example import Example
from pytest_accuracy.checks.variations.sizes import free_sizes
from pytest_accuracy.checks.variations.variation import Size, Variation, arrays_of
from pytest_accuracy.engine.conclude import conclude, divergence_of, with_count
from pytest_accuracy.engine.hypothesis import Fault, Finding, Hypothesis
from pytest_accuracy.engine.lab import Lab, diagnose
from pytest_accuracy.engine.sides import Sides
from pytest_accuracy.errors import CannotCheck, ModelCrashed
from pytest_accuracy.messages import clauses, say, sentences
from pytest_accuracy.results.check import Problem, Symptom
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.exploration import Case, Exploration, UnreachedBranch
from pytest_accuracy.results.text import count, some_of
from pytest_accuracy.source.files import Sources
from pytest_accuracy.traces.code import Place

MOST_BRANCHES = 100


def explore(context: Context, /, *args: Any, **kwargs: Any) -> Exploration:
    """As `compare`, on this example and on inputs derived from it. An input may be a Spec."""
    settings = context.settings
    if settings.baseline_runtime == RECORDED:
        raise CannotCheck(say("exploration.needs_live_baseline"))
    if context.has_one_model() and settings.target_runtime is None:
        raise CannotCheck(say("exploration.one_model"))
    with context.models() as models:
        example = Example(models, args, kwargs)
        with context.paired(models, *example.call) as sides:
            first = compare_sides(sides)
            if first.verdict != "pass":
                return _on_the_example(first)
            if sides.target.has_collectives:
                raise CannotCheck(say("exploration.several_ranks"))
            example.study((sides.baseline, sides.target), settings.padding)
            trials, passed = Trials(context, models, example, sides), [EXAMPLE]
            sizes = free_sizes(example, trials.accepts)
            plan = Plan(example, sizes, sides.baseline.calls, passed)
            failing = _search(plan, trials, passed, settings.cases)
            result = Exploration(verdict="pass", cases=_cases(trials), sizes=_ranges(sizes, passed))
            if failing:
                return _failed(result, context, example, trials, failing)
            _require_variations(example, trials, passed)
            _take(result, first)
            _add_coverage(result, sides, trials, plan)
            if not (sizes or any(each.spec for each in example.inputs)):
                result.warnings.append(say("warnings.no_free_size"))
            return result


def _search(plan: Plan, trials: Trials, passed: list[Variation], most: int) -> Variation | None:
    """The first input that fails. Those before it are added to `passed`."""
    for choices in plan:
        for each in choices:
            if each != EXAMPLE and trials.of(each).outcome != "dropped":
                break
        # A second call is judged only once each of the two has been, so those count too.
        passed[1:] = [each for each, trial in trials.done.items() if trial.outcome == "pass"]
        if failing := next((v for v, each in trials.done.items() if each.fails), None):
            return failing
        if len(passed) > most or len(trials.done) > 4 * most + 20:
            break
    return None


def _require_variations(example: Example, trials: Trials, passed: list[Variation]) -> None:
    derived = (item for each in passed for item in arrays_of(example, each).items())
    if all(np.array_equal(array, example.arrays.get(name, ())) for name, array in derived):
        reasons = (each.reason for each in trials.done.values() if each.reason)
        raise CannotCheck(sentences(say("exploration.all_refused"), next(reasons, None)))


def _cases(trials: Trials) -> list[Case]:
    return [
        Case(inputs=str(variation), outcome=each.outcome, error=each.error, reason=each.reason)
        for variation, each in trials.done.items()
    ]


def _ranges(sizes: list[Size], passed: list[Variation]) -> dict[str, list[int]]:
    return {size.name: sorted({each.size(size) for each in passed}) for size in sizes}


def _take(result: Exploration, comparison: Comparison) -> None:
    result.root_causes = adopt(result, comparison)
    result.comparison, result.first_divergence = comparison, comparison.first_divergence


def _on_the_example(comparison: Comparison) -> Exploration:
    result = Exploration(verdict=comparison.verdict)
    _take(result, comparison)
    result.headline = with_count(result, say("exploration.example_fails"))
    return result


def _add_coverage(result: Exploration, sides: Sides, trials: Trials, plan: Plan) -> None:
    sources = Sources(sides.settings.root)
    branches = list(trials.coverage.unreached(sources, sides.target.files))
    result.unreached = [
        UnreachedBranch(source=sources.name(place), condition=condition, is_else=is_else)
        for place, condition, is_else in branches[:MOST_BRANCHES]
    ]
    agreeing = count(1 + sum(case.outcome == "pass" for case in result.cases), "input")
    ranges = (
        say("exploration.size_range", name=name, least=numbers[0], most=numbers[-1])
        for name, numbers in result.sizes.items()
        if numbers[1:]
    )
    unreached = [say("exploration.unreached", number=len(branches))] * bool(branches)
    result.headline = clauses([say("exploration.agree", inputs=agreeing), *ranges, *unreached])
    if beyond := plan.out_of_reach():
        names = some_of((name + f"={number}" for number, name in beyond.items()), 3)
        result.notes.append(say("exploration.out_of_reach", numbers=names))
    # One warning of each kind, since every input would repeat it with other figures.
    known = {getattr(each, "kind", each) for each in result.warnings}
    kinds = {getattr(each, "kind", each): each for each in reversed(trials.warnings)}
    result.warnings += [each for kind, each in kinds.items() if kind not in known]


def _failed(
    result: Exploration, context: Context, example: Example, trials: Trials, failing: Variation
) -> Exploration:
    settings, shrinker = context.settings, Shrinker(trials, failing)

    def tell() -> None:
        case = shrinker.smallest
        kind = "exploration.crashes_with" if trials.of(case).crash else "exploration.wrong_with"
        result.headline = with_count(result, say(kind, inputs=str(case)))
        result.wakes, result.cases = list(shrinker.facts), _cases(trials)
        padding = trials.settings_for(case).padding
        named = padding if padding != settings.padding else None
        result.reproduce = source_of(example, shrinker.reproducible, named)

    result.verdict = "fail"
    tell()
    diagnose(result, settings, shrinker.shrink)
    _explain(result, Lab(settings), trials, shrinker.reproducible)
    tell()
    return result


def _explain(result: Exploration, lab: Lab, trials: Trials, case: Variation) -> None:
    trial = trials.of(case)
    if trial.crash:
        _add_crash(result, lab, trial.crash)
    elif trial.comparison:
        _take(result, _diagnosed(lab, trials, case) or trial.comparison)


def _diagnosed(lab: Lab, trials: Trials, case: Variation) -> Comparison | None:
    found: list[Comparison] = []
    shown = Exploration(verdict="pass")  # The failure is stored already.
    diagnose(shown, lab.settings, lambda _: found.append(trials.diagnosed(case)))
    return next((each for each in found if each.verdict == "fail"), None)


def _add_crash(result: Exploration, lab: Lab, crash: ModelCrashed) -> None:
    frames = re.findall(r'File "(.*)", line (\d+)', crash.traceback)
    hypothesis = Hypothesis(
        kind="crash",
        domain="model",
        modules=[crash.module or ""],
        target_modules=[crash.module or ""],
        summary=str(crash),
        hint=say("exploration.fix_crash"),
        checks=[say("exploration.baseline_runs")],
        places=[Place(file, int(line)) for file, line in frames[::-1]],
    )
    result.root_causes = conclude([Finding(hypothesis, Fault(lab=lab, stage="forward"))])
    result.first_divergence = divergence_of(result.root_causes[0])
    result.symptoms.append(Symptom(kind="crash", evidence=[str(crash)]))
    result.problem = Problem(
        message=str(crash), side="target", module=crash.module, traceback=crash.traceback
    )
