"""`accuracy.behaviour`."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import Any

from pytest_accuracy.checks.behaviour.analysis import classify, explain
from pytest_accuracy.checks.behaviour.cases import Case, read_cases
from pytest_accuracy.checks.behaviour.clusters import find_clusters
from pytest_accuracy.checks.behaviour.exports import add_files
from pytest_accuracy.checks.behaviour.refinement import Refiner
from pytest_accuracy.checks.behaviour.remedies import choose_remedies
from pytest_accuracy.checks.behaviour.responder import Speaker
from pytest_accuracy.checks.behaviour.scoring import Scorer, UserCheck, with_checks
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.metrics.gate import Gate
from pytest_accuracy.checks.metrics.measurement import of_values
from pytest_accuracy.checks.metrics.result import scored_result
from pytest_accuracy.engine.lab import Lab, diagnose
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.behaviour import Behaviour, Failure
from pytest_accuracy.results.check import Divergence
from pytest_accuracy.results.text import count
from pytest_accuracy.settings import SIDES, Pair, Side, pick, require_count, resolve


def behaviour(
    context: Context,
    /,
    cases: Any,
    model: Any = None,
    *,
    goal: float | None = None,
    margin: float | None = None,
    settings: Any = None,
    check: str | UserCheck | None = None,
    checks: Mapping[str, UserCheck] | None = None,
    resamples: int = 8,
    remedies: Any = None,
    batch_size: int | None = None,
) -> Behaviour:
    """Scores a language model on cases. If it fails: sorts the failures, and tries remedies.

    `model` is a function from a prompt and settings to text, or a Pair of them; left out, it is
    the test's target and baseline. With no baseline and no `goal`, every case must pass.
    """
    require_count("resamples", resamples, least=0)
    require_count("batch_size", 1 if batch_size is None else batch_size)
    own = {name: resolve(function) for name, function in (checks or {}).items()}
    if callable(check):
        name = getattr(check, "__name__", "").strip("<>") or "own"
        own[name], check = check, name
    loaded = [with_checks(case, check) for case in read_cases(cases, context.settings.root)]
    if checks and not any(name in checks for case in loaded for name in case.checks):
        raise CannotCheck(say("behaviour.unused_check", checks=min(checks)))
    scorer = Scorer(loaded, own)
    speakers = _speakers(context, model, settings, batch_size)
    to_try = choose_remedies(remedies, speakers["target"])
    if goal is None and "baseline" not in speakers:
        goal = 1.0
    gate = Gate(margin=margin, goal=goal, higher_is_better=True)
    if goal is not None and not 0 <= goal <= 1:
        raise CannotCheck(say("behaviour.bad_goal", goal=goal))

    context.settings.progress(say("behaviour.answering"))
    prompts = [case.prompt for case in loaded]
    began = time.monotonic()
    responses = {
        side: dict(zip(loaded, speaker.answer(prompts), strict=True))
        for side, speaker in speakers.items()
    }
    seconds = time.monotonic() - began
    result, failures = _detect(loaded, responses, scorer, gate)
    if not failures:
        return result

    target = speakers["target"]
    # This much asks the model nothing more, so a check that passes has it too.
    classify(failures, target, scorer, resamples=0)
    result.clusters = find_clusters(loaded, failures)

    def diagnosis(lab: Lab) -> None:
        with lab.contained():
            context.settings.progress(say("behaviour.resampling"))
            classify(failures, target, scorer, resamples)
            result.clusters = find_clusters(loaded, failures)
        result.root_causes = explain(lab, failures, scorer)
        with lab.contained():
            lab.require_time()
            context.settings.progress(say("behaviour.trying_remedies"))
            result.refinement = Refiner(target, scorer, responses["target"]).refine(to_try)
        _advise(result, resamples)

    if result.verdict == "fail":
        result.first_divergence = Divergence(stage="decode")
        diagnose(result, context.settings, diagnosis, seconds)
    add_files(result, loaded, scorer, context.settings.test_id)
    return result


def _speakers(
    context: Context, model: Any, settings: Any, batch_size: int | None
) -> dict[Side, Speaker]:
    given = {side: context.built(side) if model is None else pick(model, side) for side in SIDES}
    present = [function for function in given.values() if function is not None]
    if not present:
        raise CannotCheck(say("behaviour.no_model"))
    if not isinstance(model, Pair) and (model is not None or len(present) == 1):
        # One function has a baseline only where its settings differ by side.
        given = dict.fromkeys(SIDES if isinstance(settings, Pair) else ["target"], present[0])
    elif given["baseline"] is given["target"] and not isinstance(settings, Pair):
        raise CannotCheck(say("behaviour.same_function"))
    speakers = {}
    for side, function in given.items():
        if not isinstance(own := pick(settings, side) or {}, Mapping):
            raise CannotCheck(say("behaviour.bad_settings", own=own))
        speakers[side] = Speaker(resolve(function), side, own, batch_size)
    return speakers


def _detect(
    cases: list[Case], responses: Mapping[Side, Mapping[Case, str]], scorer: Scorer, gate: Gate
) -> tuple[Behaviour, dict[Case, Failure]]:
    faults = {
        side: [scorer.fault(case, answers[case]) for case in cases]
        for side, answers in responses.items()
    }
    passes = {side: [fault is None for fault in found] for side, found in faults.items()}
    if "baseline" in passes and gate.goal is None and not any(passes["baseline"]):
        raise CannotCheck(
            say(
                "behaviour.baseline_passes_nothing",
                id=cases[0].id,
                responses=responses["baseline"][cases[0]][:80],
                faults=faults["baseline"][0],
            )
        )
    measurement = of_values("pass rate", passes.get("baseline"), passes["target"])
    measurement.ids = [case.id for case in cases]
    measurement.slices = {"tag": [case.tags for case in cases]}
    result = scored_result(Behaviour, gate.judge([measurement]))
    failures = {
        case: Failure(
            id=case.id,
            prompt=case.prompt,
            expected=case.expected,
            response=responses["target"][case],
            reason=fault,
            tags=list(case.tags),
            baseline_response=responses.get("baseline", {}).get(case),
        )
        for case, fault in zip(cases, faults["target"], strict=True)
        if fault
    }
    result.cases, result.failures, result.next_actions = len(cases), list(failures.values()), []
    if result.verdict != "error":
        result.headline += say(
            "behaviour.failure_count", failure_count=len(failures), cases=count(len(cases), "case")
        )
    return result, failures


def _advise(result: Behaviour, resamples: int) -> None:
    if resamples and any(failure.kind == "undetermined" for failure in result.failures):
        result.notes.append(say("behaviour.no_temperature"))
    if result.refinement and result.refinement.held_out and result.refinement.helps:
        result.next_actions.append(
            say("behaviour.adopt_remedy", remedy=result.refinement.held_out.remedy)
        )
