"""Symptoms in the scores and the predictions."""

from __future__ import annotations

import math
import re
import statistics
from collections import defaultdict

from pytest_accuracy.checks.finetuning.lineage import changes
from pytest_accuracy.checks.finetuning.metric_names import ERROR_RATES
from pytest_accuracy.checks.finetuning.phrases import listing
from pytest_accuracy.checks.finetuning.run import Run
from pytest_accuracy.checks.finetuning.symptoms.sign import Missing, Sign, Signs, need
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.thresholds import (
    ALPHA,
    AVERAGE_ROUNDING,
    INCONSISTENT,
    SEED_SPREAD,
    WEAK_CLASS,
    WEAK_WHEN_FAILING,
)


def below_target(run: Run, _found: Signs) -> Sign | None:
    goal, score = need(run.goal, "goal"), need(run.score, "score")
    if run.metric in ERROR_RATES and goal > 1 >= score > goal / 100:
        raise CannotCheck(
            say("finetuning.ambiguous_goal", goal=goal, metric=run.metric, score=score)
        )
    if run.meets_goal:
        return None
    gap = abs(goal - score)
    evidence = [
        say("finetuning.performance.below", metric=run.metric, score=score, goal=goal, gap=gap)
    ]
    rows = run.scores.samples or sum(run.scores.support.values())
    if rows and 0 < score < 1 and gap < 2 * (error := math.sqrt(score * (1 - score) / rows)):
        evidence.append(say("finetuning.performance.within_noise", rows=rows, error=2 * error))
    return Sign(evidence)


def others_median(run: Run, label: str) -> float:
    return statistics.median(f1 for other, f1 in run.scores.class_f1.items() if other != label)


def weak_class(run: Run, _found: Signs) -> Sign | None:
    class_f1 = run.scores.class_f1
    if len(class_f1) < 2:
        raise Missing("class_scores")
    least = WEAK_WHEN_FAILING if run.meets_goal is False else WEAK_CLASS
    # The more classes there are, the further the unluckiest one falls by chance.
    sigmas = statistics.NormalDist().inv_cdf(1 - ALPHA / len(class_f1))
    sign = Sign([])
    for label, f1 in sorted(class_f1.items(), key=lambda item: item[1]):
        median, rows = others_median(run, label), run.scores.support.get(label)
        pooled = (f1 + median) / 2
        error = math.sqrt(max(pooled * (1 - pooled), 0) / rows) if rows else 0
        good_enough = run.meets_goal and f1 >= (run.goal or 0) and "f1" in (run.metric or "")
        if median - f1 >= max(least - AVERAGE_ROUNDING, sigmas * error) and not good_enough:
            sign.classes.append(label)
            sign.evidence.append(
                say("finetuning.performance.weak", label=label, f1=f1, median=median)
            )
    if not sign.classes:
        return None
    if rest := sign.classes[5:]:
        sign.evidence[5:] = [say("finetuning.performance.also_weak", labels=listing(rest))]
    if confused := most_confused(run, sign.classes[0]):
        other, share = confused
        sign.evidence.append(
            say("finetuning.performance.confused", label=sign.classes[0], other=other, share=share)
        )
    return sign


def most_confused(run: Run, label: str) -> tuple[str, float] | None:
    """The label that this one is most often taken for, and the share of its rows."""
    matrix = run.scores.confusion
    if not matrix or label not in matrix.labels:
        return None
    row = dict(zip(matrix.labels, matrix.counts[matrix.labels.index(label)], strict=True))
    other = max((name for name in row if name != label), key=row.__getitem__, default=label)
    return (other, row[other] / sum(row.values())) if other != label and row[other] else None


def run_variance(run: Run, _found: Signs) -> Sign | None:
    metric = run.metric or ""
    scores = run.scores.repeats.get(metric) or _scores_of_reruns(run, metric)
    spread = statistics.stdev(scores) if len(scores) > 1 else None
    if spread is None:
        spread, mean = need(run.scores.metrics.get(f"{metric}_std"), "repeats"), run.score or 0
        evidence = say("finetuning.performance.stated_spread", metric=metric, spread=spread)
    else:
        mean, shown = statistics.fmean(scores), listing(f"{score:.3g}" for score in scores)
        evidence = say("finetuning.performance.spread", metric=metric, scores=shown, spread=spread)
    # Scores such as an error rate lie near zero, where any spread is a large share.
    scale = max(abs(mean), 1 - mean) if 0 <= mean <= 1 else abs(mean)
    return Sign([evidence]) if spread > SEED_SPREAD * scale else None


def _scores_of_reruns(run: Run, metric: str) -> list[float]:
    """Versions that state the same settings and data as this one, and no change but the seed."""
    if not run.version.config.values:
        return []
    same = [
        version
        for version in run.versions.values()
        if version.config.values.keys() - {"seed"} == run.version.config.values.keys() - {"seed"}
        and changes(version, run.version).keys() <= {"seed"}
        and metric in version.scores.metrics
    ]
    stated = [change for version in same[1:] for change in version.stated_changes]
    only_seed = all(re.search("seed|種子|种子|rerun|重跑", change, re.I) for change in stated)
    seeded = len({version.config.number("seed") for version in same}) > 1
    # Two versions that differ in nothing stated more likely differ in something unstated.
    is_rerun = only_seed and (seeded or stated or len(same) > 2)
    return [version.scores.metrics[metric] for version in same] if is_rerun else []


def inconsistent_predictions(run: Run, _found: Signs) -> Sign | None:
    answers: dict[str | int, list[str]] = defaultdict(list)
    for index, prediction in enumerate(run.scores.predictions):
        answers[prediction.input or index] += prediction.answers
    repeated = {text: said for text, said in answers.items() if len(said) > 1}
    # Free text is worded anew each time, and is none the worse for it.
    if not repeated or run.task.kind == "generation":
        stated = run.scores.metrics.get("consistency", run.scores.metrics.get("consistency_rate"))
        share = 1 - need(stated, "repeated_inputs")
        evidence = say("finetuning.performance.stated_consistency", share=share)
        return Sign([evidence]) if share > INCONSISTENT else None
    varying = {text: said for text, said in repeated.items() if len(set(said)) > 1}
    if len(varying) <= INCONSISTENT * len(repeated):
        return None
    text, said = next(iter(varying.items()))
    example = listing(answer[:40] for answer in said)
    evidence = say("finetuning.performance.inconsistent", count=len(varying), of=len(repeated))
    return Sign(
        [evidence, say("finetuning.performance.such_as", text=str(text)[:60], answers=example)]
    )
