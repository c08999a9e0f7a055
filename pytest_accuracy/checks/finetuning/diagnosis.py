"""From a run to its result: symptoms first, then their causes, then the advice."""

from __future__ import annotations

import csv
import io
import re
from collections import defaultdict

from pytest_accuracy.checks.finetuning.advice.remedies import advise
from pytest_accuracy.checks.finetuning.causes import Cause, weigh_causes
from pytest_accuracy.checks.finetuning.curves import for_chart
from pytest_accuracy.checks.finetuning.lineage import ancestry, lineage_remarks
from pytest_accuracy.checks.finetuning.metric_names import direction
from pytest_accuracy.checks.finetuning.phrases import as_texts, finding, listing, messages_of
from pytest_accuracy.checks.finetuning.run import Run
from pytest_accuracy.checks.finetuning.symptoms import (
    data,
    formats,
    label_noise,
    performance,
    training,
)
from pytest_accuracy.checks.finetuning.symptoms.chance import evaluation_improved
from pytest_accuracy.checks.finetuning.symptoms.sign import Missing, Signs
from pytest_accuracy.checks.metrics.direction import is_known
from pytest_accuracy.engine.conclude import suspected
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.lab import Lab, diagnose
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import Message, clauses, in_language, listed, remarked, say, sentences
from pytest_accuracy.messages.wording import ENGLISH
from pytest_accuracy.numerics.thresholds import FEWEST_LOSSES
from pytest_accuracy.results.causes import Stage
from pytest_accuracy.results.check import Symptom
from pytest_accuracy.results.finetuning import (
    Advice,
    ClassScore,
    Curve,
    Finetuning,
    SuspectRow,
    Text,
)
from pytest_accuracy.results.text import count
from pytest_accuracy.settings import Settings

# Each is named for its kind of symptom, and sees what those before it found.
DETECTORS = (
    performance.below_target,
    performance.weak_class,
    performance.run_variance,
    performance.inconsistent_predictions,
    formats.format_errors,
    data.class_imbalance,
    data.too_little_data,
    label_noise.noisy_labels,
    data.distribution_shift,
    data.leakage,
    training.nan_inf,
    training.unstable_training,
    training.overfitting,
    training.loss_rebound,
    training.loss_flat,
    training.underfitting,
)
MOST_CAUSES = 4
STAGES: dict[str, Stage] = {"data": "input", "model": "forward", "dtype": "backward"}


def diagnose_run(run: Run, settings: Settings) -> Finetuning:
    found, harmless, missing = _detect(run)
    result = _result(run, found, harmless, missing)

    def explain(_lab: Lab) -> None:
        causes = weigh_causes(run, found)[:MOST_CAUSES]
        result.advice = advice = advise(run, found, causes)
        result.causes = [finding("cause", cause.kind, cause.evidence) for cause in causes]
        result.root_causes = suspected("update", (_hypothesis(run, c, advice) for c in causes))
        result.actions = as_texts(_actions(run, found, advice))

    if found:
        diagnose(result, settings, explain)
    else:
        kind = "finetuning.common.add_evidence" if missing else "finetuning.common.nothing_to_do"
        result.actions = [Text.of(say(kind))]
    result.next_actions = messages_of(result.actions)
    return result


def _result(
    run: Run, found: Signs, harmless: list[str], missing: dict[str, list[str]]
) -> Finetuning:
    """The verdict, with all that was measured to reach it."""
    ran = len(DETECTORS) - sum(map(len, missing.values()))
    if not found:
        _refuse_empty_pass(run, ran)
    remarks = [*run.remarks, *lineage_remarks(run), *harmless]
    if run.log and run.path.is_dir():
        file = run.log.path.relative_to(run.path).as_posix()
        remarks.append(say("finetuning.common.log_used", file=file))
    if run.log and len(run.log.replaced):
        remarks.append(say("finetuning.common.restarted"))
    remarks += [run.log.account()] if run.log else []
    guesses = []
    if run.metric and run.meets_goal is not None and not is_known(run.metric):
        way = "higher" if direction(run.metric) > 0 else "lower"
        guesses.append(say(f"finetuning.common.{way}_guessed", metric=run.metric))
    remarks += guesses
    not_checked = []
    for lack, kinds in missing.items():
        checks, reason = listing(map(_named, kinds)), say(f"finetuning.missing.{lack}")
        not_checked.append(say("finetuning.missing.line", checks=checks, lack=reason))
    suspects = found["noisy_labels"].rows if "noisy_labels" in found else []
    turns = (found[k].step for k in ("overfitting", "loss_rebound", "nan_inf") if k in found)
    return Finetuning(
        verdict="fail" if found else "pass",
        headline=_headline(run, found, ran),
        symptoms=[Symptom(kind=kind, evidence=s.evidence) for kind, s in found.items()],
        warnings=guesses,
        notes=remarks + not_checked,
        files={_suspects_file(run): _as_csv(suspects)} if suspects else {},
        task=run.task.name,
        version=run.version.name,
        metric=run.metric,
        score=run.score,
        goal=run.goal,
        findings=[finding("symptom", kind, sign.evidence) for kind, sign in found.items()],
        remarks=as_texts(remarks),
        not_checked=as_texts(not_checked),
        curves=_curves(run),
        step_unit=run.log.unit if run.log else "step",
        turning_point=next((step for step in turns if step is not None), None),
        classes=_classes(run, found),
        confusion=run.scores.confusion,
        suspect_rows=suspects,
        lineage=ancestry(run),
    )


def _refuse_empty_pass(run: Run, ran: int) -> None:
    """Healthy curves and data do not show that a run reached its goal."""
    if run.goal is not None and run.score is None:
        step = say("finetuning.train_first")
        if run.metric_names:
            step = say("finetuning.name_a_metric", names=", ".join(run.metric_names))
        metric = run.metric or say("finetuning.a_known_metric")
        raise CannotCheck(
            say(
                "finetuning.goal_unchecked",
                path=run.path,
                metric=metric,
                goal=run.goal,
                advice=step,
            )
        )
    if not ran:
        raise CannotCheck(say("finetuning.nothing_to_diagnose", path=run.path))
    # Finding no NaN in a few evaluations says nothing of whether the model learned.
    has_only_a_log = run.log and not (
        run.descent or run.scores.class_f1 or run.train or run.meets_goal
    )
    is_reward = len(run.series("loss")) >= FEWEST_LOSSES  # A loss below zero has no descent.
    if has_only_a_log and not (is_reward or evaluation_improved(run) or training.does_well(run)):
        raise CannotCheck(say("finetuning.learning_not_shown", path=run.path))


def _detect(run: Run) -> tuple[Signs, list[str], dict[str, list[str]]]:
    """The symptoms, the remarks, and the checks that could not run by what they lacked."""
    found: Signs = {}
    harmless, missing = [], defaultdict(list)
    for detector in DETECTORS:
        try:
            sign = detector(run, found)
        except Missing as lack:
            missing[str(lack)].append(detector.__name__)
            continue
        if sign and sign.harmless:
            harmless.append(say("finetuning.common.harmless", evidence=sentences(*sign.evidence)))
        elif sign:
            found[detector.__name__] = sign
    return found, harmless, missing


def _named(kind: str) -> str:
    """English readers see the kind as report.json has it."""
    title = say(f"finetuning.titles.symptom_{kind}")
    return Message(lambda lang: kind if lang == ENGLISH else in_language(title, lang))


def _headline(run: Run, found: Signs, ran: int) -> str:
    symptoms = remarked(count(len(found), "symptom"), listed(map(_named, found)))
    parts = [symptoms if found else say("finetuning.no_symptom")]
    if run.score is not None:
        goal = "" if run.goal is None else say("common.with_goal", goal=run.goal)
        parts.append(f"{run.metric} {run.score:.4g}" + goal)
    elif run.goal is not None:
        parts.append(say("finetuning.goal_not_checked", goal=run.goal))
    return clauses([*parts, say("finetuning.checks_run", ran=ran, total=len(DETECTORS))])


def _hypothesis(run: Run, cause: Cause, advice: list[Advice]) -> Hypothesis:
    remedy = next((item for item in advice if item.cause == cause.kind), None)
    title = say(f"finetuning.titles.cause_{cause.kind}")
    return Hypothesis(
        kind=cause.kind,
        mistake=(run.task.name, run.version.name),
        domain=cause.domain,
        stage=STAGES.get(cause.domain),
        confidence=round(cause.weight, 2),
        modules=[""],
        summary=say("common.colon", first=title, second=cause.evidence[0]),
        hint=remedy.steps[0].en if remedy else "",
        evidence=cause.evidence,
        checks=[say("finetuning.common.untested")],
    )


def _actions(run: Run, found: Signs, advice: list[Advice]) -> list[str]:
    if not advice:
        return [say("finetuning.common.unexplained")]
    actions = [advice[0].steps[0].en]
    if "noisy_labels" in found:
        actions.append(say("finetuning.common.see_suspects", file=_suspects_file(run)))
    actions.append(say("finetuning.common.retrain"))
    if len(advice) > 1:
        actions.append(say("finetuning.common.then_try", remedy=advice[1].title.en))
    return actions


def _curves(run: Run) -> list[Curve]:
    names = dict.fromkeys(("loss", "eval_loss", f"eval_{run.metric}"))
    return [for_chart(name, run.log[name]) for name in names if run.log and run.log[name]]


def _classes(run: Run, found: Signs) -> list[ClassScore]:
    weak = found["weak_class"].classes if "weak_class" in found else []
    class_f1, rows = run.scores.class_f1, run.class_rows
    return [
        ClassScore(
            label=label, f1=class_f1.get(label), train_rows=rows.get(label), weak=label in weak
        )
        for label in {**class_f1, **rows}
    ]


def _suspects_file(run: Run) -> str:
    name = re.sub(r"[\W_]", "-", f"{run.task.name}-{run.version.name or 'run'}")
    return f"finetune/suspect-rows-{name[-60:]}.csv"


def _as_csv(rows: list[SuspectRow]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["file", "line", "label", "likely", "text"])
    for row in rows:
        # A spreadsheet would run a cell that starts like a formula.
        cells = [
            f"'{c}" if c[:1] in tuple("=+-@") else c for c in (row.label, row.likely, row.text)
        ]
        writer.writerow([row.file, row.line, *cells])
    return text.getvalue()
