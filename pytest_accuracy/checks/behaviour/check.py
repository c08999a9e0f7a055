"""`accuracy.behaviour`."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import Any

from pytest_accuracy.checks.behaviour.cases import Case, read_cases
from pytest_accuracy.checks.behaviour.clusters import find_clusters
from pytest_accuracy.checks.behaviour.diagnosis import classify, explain, reconcile, resample
from pytest_accuracy.checks.behaviour.exports import add_files
from pytest_accuracy.checks.behaviour.refinement import refine
from pytest_accuracy.checks.behaviour.remedies import Resources, choose_remedies
from pytest_accuracy.checks.behaviour.responder import Responder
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
        raise CannotCheck(say("behaviour.unused_check", name=min(checks)))
    scorer = Scorer(loaded, own)
    responders = _responders(context, model, settings, batch_size)
    to_try = choose_remedies(remedies, responders["target"])
    if goal is None and "baseline" not in responders:
        goal = 1.0
    gate = Gate(margin=margin, goal=goal, higher_is_better=True)
    if goal is not None and not 0 <= goal <= 1:
        raise CannotCheck(say("behaviour.bad_goal", goal=goal))

    context.settings.progress(say("behaviour.answering"))
    prompts = [case.prompt for case in loaded]
    began = time.monotonic()
    responses = {
        side: dict(zip(loaded, responder.answer(prompts), strict=True))
        for side, responder in responders.items()
    }
    seconds = time.monotonic() - began
    result, failures = _detect(loaded, responses, scorer, gate)
    if not failures:
        return result

    answers: dict[Case, str | None] = {}  # For each case, a response that is known to pass.

    def diagnosis(lab: Lab) -> None:
        # This much asks the model nothing more, so a check that passes has it too.
        with lab.contained():
            result.clusters = find_clusters(loaded, failures)
            classify(failures, scorer)
        with lab.contained():
            needed = loaded if result.verdict == "fail" else failures
            answers.update({case: scorer.right_answer(case) for case in needed})
        if result.verdict != "fail":
            return
        with lab.contained():
            lab.require_time()
            context.settings.progress(say("behaviour.resampling"))
            resample(failures, responders["target"], scorer, resamples)
            if resamples and any(each.kind == "undetermined" for each in result.failures):
                result.notes.append(say("behaviour.no_temperature"))
        result.root_causes = explain(lab, failures, responses["target"], scorer)
        with lab.contained():
            lab.require_time()
            context.settings.progress(say("behaviour.trying_remedies"))
            resources = Resources(responders["target"], responses["target"], answers)
            result.refinement = found = refine(to_try, resources, scorer)
            if found:
                reconcile(result.root_causes, found)
            if found and found.held_out and found.helps:
                result.next_actions.append(
                    say("behaviour.adopt_remedy", remedy=found.held_out.remedy)
                )

    if result.verdict == "fail":
        result.first_divergence = Divergence(stage="decode")
    diagnose(result, context.settings, diagnosis, seconds)
    add_files(result, loaded, answers, context.settings.test_id)
    return result


def _responders(
    context: Context, model: Any, settings: Any, batch_size: int | None
) -> dict[Side, Responder]:
    given = {side: context.built(side) if model is None else pick(model, side) for side in SIDES}
    present = [function for function in given.values() if function is not None]
    if not present:
        raise CannotCheck(say("behaviour.no_model"))
    if not isinstance(model, Pair) and (model is not None or len(present) == 1):
        # A single function serves as the baseline too only if the settings are a Pair.
        given = dict.fromkeys(SIDES if isinstance(settings, Pair) else ["target"], present[0])
    elif given["baseline"] is given["target"] and not isinstance(settings, Pair):
        raise CannotCheck(say("behaviour.same_function"))
    responders = {}
    for side, function in given.items():
        if not isinstance(own := pick(settings, side) or {}, Mapping):
            raise CannotCheck(say("behaviour.bad_settings", settings=own))
        responders[side] = Responder(resolve(function), side, own, batch_size)
    return responders


def _detect(
    cases: list[Case], responses: Mapping[Side, Mapping[Case, str]], scorer: Scorer, gate: Gate
) -> tuple[Behaviour, dict[Case, Failure]]:
    faults = {
        side: [scorer.fault(case, answers[case]) for case in cases]
        for side, answers in responses.items()
    }
    passes = {side: [fault is None for fault in found] for side, found in faults.items()}
    if "baseline" in passes and gate.goal is None and not any(passes["baseline"]):
        response, reason = responses["baseline"][cases[0]][:80], faults["baseline"][0]
        raise CannotCheck(
            say(
                "behaviour.baseline_passes_nothing",
                id=cases[0].id,
                response=response,
                reason=reason,
            )
        )
    measurement = of_values(say("behaviour.pass_rate"), passes.get("baseline"), passes["target"])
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
            "behaviour.failure_count", failures=len(failures), cases=count(len(cases), "case")
        )
    return result, failures
