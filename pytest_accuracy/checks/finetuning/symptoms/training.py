"""Symptoms in the loss curves.

A change counts only if it stands clear of the curve's own noise and is a real share of the loss.
"""

from __future__ import annotations

import math

import numpy as np

from pytest_accuracy.checks.finetuning.curves import (
    Descent,
    Turn,
    find_spikes,
    find_turn,
    masked_nans,
    measure_descent,
    noise,
)
from pytest_accuracy.checks.finetuning.logs.log import Log, Series
from pytest_accuracy.checks.finetuning.phrases import listing
from pytest_accuracy.checks.finetuning.run import Run
from pytest_accuracy.checks.finetuning.symptoms.chance import at_chance
from pytest_accuracy.checks.finetuning.symptoms.sign import Missing, Sign, Signs, need
from pytest_accuracy.checks.finetuning.usual_settings import learning_rates
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.thresholds import (
    AVERAGED_STEPS,
    CLEAR_SIGMAS,
    DIVERGED,
    DIVERGED_SIGMAS,
    EVALUATION_RISE,
    FEWEST_LOSSES,
    FLAT_LOSS,
    GOOD_SCORE,
    HARMLESS_SPIKE,
    HELD_OUT_FACTOR,
    JUMP,
    LASTING_OVERFLOWS,
    LEAST_EVALUATION_RISE,
    LEAST_JUMP,
    LEAST_TRAINING_RISE,
    MEMORISED,
    OVERFLOW_SHARE,
    POINTS_PER_SPIKE,
    POOR_HELD_OUT,
    POOR_WHEN_FAILING,
    SHAPE_SIGMAS,
    SLOW_AT_LOW_RATE,
    SLOW_LOSS,
    STAYS_HIGH,
    SWING,
    TRAIN_SCORE_LEAD,
    TRAINING_RISE,
)

BROKEN = {"nan_inf", "unstable_training", "loss_rebound"}


def nan_inf(run: Run, _found: Signs) -> Sign | None:
    log = need(run.log, "log")
    loss, evaluation, norms = log["loss"], log["eval_loss"], log["grad_norm"]
    overflow, reported = log["overflow"], log["nan_steps"]
    broken = {
        "nan_loss": loss.steps[~np.isfinite(loss.values)],
        "nan_masked": loss.steps[masked_nans(log)],
        "nan_evaluation": evaluation.steps[~np.isfinite(evaluation.values)],
        "nan_reported": reported.steps[reported.values > 0],
    }
    # Loss scaling in float16 finds its scale by overflowing now and then, and skips those steps.
    skipped = Series(norms.steps, 1.0 * ~np.isfinite(norms.values))
    skipped = overflow if overflow.values.any() else skipped
    flags = skipped.values > 0
    last, late = flags[-LASTING_OVERFLOWS:], flags[len(flags) // 2 :]
    if len(last) == LASTING_OVERFLOWS and (last.all() or late.mean() > OVERFLOW_SHARE):
        broken["nan_gradient"] = skipped.steps[flags]
    broken = {key: steps for key, steps in broken.items() if len(steps)}
    if broken:
        evidence = [
            say(f"finetuning.training.{key}", count=len(steps), when=log.when(steps[0]))
            for key, steps in broken.items()
        ]
        return Sign(evidence, step=float(min(steps[0] for steps in broken.values())))
    if flags.any():
        return Sign(
            [say("finetuning.training.rare_overflow", count=flags.sum(), of=len(flags))], True
        )
    if max(len(loss), len(evaluation)) < FEWEST_LOSSES:
        raise Missing("losses")
    return None


def unstable_training(run: Run, _found: Signs) -> Sign | None:
    log, descent = need(run.log, "log"), need(run.descent, "losses")
    evidence = _swings(run, descent) + _evaluation_jumps(run, log)
    by_chance = DIVERGED_SIGMAS * descent.error
    if descent.end - descent.start > max(DIVERGED * descent.start, by_chance):
        evidence.append(say("finetuning.training.diverged", start=descent.start, end=descent.end))
    spikes = find_spikes(descent)
    if spikes:
        worst = spikes.values.argmax()
        spiked = say(
            "finetuning.training.spikes",
            count=len(spikes),
            peak=spikes.values[worst],
            when=log.when(spikes.steps[worst]),
            median=np.median(descent.loss.values),
        )
        # Long healthy runs have the odd spike, from which they recover.
        rare = len(spikes) <= 1 + len(descent.loss) // POINTS_PER_SPIKE
        # A resumed run starts low, so its start is no measure of a spike's height.
        most = HARMLESS_SPIKE * descent.start * (1 if descent.from_the_start else HARMLESS_SPIKE)
        if not evidence and rare and spikes.values[worst] < most:
            return Sign([spiked], harmless=True)
        evidence.insert(0, spiked)
    norms = run.series("grad_norm").values
    if evidence and len(norms) and norms.max() > 5 * np.median(norms):
        evidence.append(say("finetuning.training.norms", peak=norms.max(), median=np.median(norms)))
    return Sign(evidence, step=spikes.steps[0] if spikes else None) if evidence else None


def _swings(run: Run, descent: Descent) -> list[str]:
    late = descent.loss.values[len(descent.loss) // 3 :]
    swing = min(noise(late), float(late.std()))
    if swing <= SWING * max(descent.start, float(late.mean())):
        return []
    if np.median(np.diff(descent.loss.steps)) < AVERAGED_STEPS:
        # Single batches differ this much in a healthy run too, but that run still improves.
        evaluation = run.series("eval_loss").values
        improves = len(evaluation) > 2 and (np.diff(evaluation) < 0).all()
        if improves or run.meets_goal or descent.start - descent.end > CLEAR_SIGMAS * swing:
            return []
    return [say("finetuning.training.swings", swing=swing, mean=late.mean(), start=descent.start)]


def _evaluation_jumps(run: Run, log: Log) -> list[str]:
    """Evaluation is on fixed rows, so its jumps are the model's and not the batch's."""
    curve = run.series("eval_loss")
    if len(curve) < 5:
        return []
    values = curve.values
    height = values[1:-1] - np.maximum(values[:-2], values[2:])
    least = np.maximum(JUMP * values[1:-1], LEAST_JUMP * _scale(run))
    peaks = np.flatnonzero(height > least) + 1
    if len(peaks) < 2:
        return []
    return [say("finetuning.training.jumps", places=listing(map(log.when, curve.steps[peaks])))]


def _scale(run: Run) -> float:
    """The loss of the untrained model. A change must be a real share of it, even near zero."""
    first = abs(run.series("eval_loss").values[0])
    # Some trainers log a training loss that is summed over accumulated batches.
    return max(first, min(run.descent.start, 10 * first)) if run.descent else first


def _evaluation_turn(run: Run) -> Turn | None:
    curve = run.series("eval_loss")
    if not curve:
        return None
    return find_turn(curve, EVALUATION_RISE, LEAST_EVALUATION_RISE * _scale(run))


def _rise(key: str, log: Log, turn: Turn) -> str:
    return say(key, lowest=turn.lowest, when=log.when(turn.step), end=turn.end)


def loss_rebound(run: Run, found: Signs) -> Sign | None:
    log, descent = need(run.log, "log"), run.descent
    if descent is None and len(run.series("eval_loss")) < 2:
        raise Missing("losses")
    if descent:
        least = LEAST_TRAINING_RISE * descent.start
        if turn := find_turn(descent.loss, TRAINING_RISE, least):
            return Sign([_rise("finetuning.training.loss_rose", log, turn)], step=turn.step)
    if "overfitting" not in found and (turn := _evaluation_turn(run)):
        return Sign([_rise("finetuning.training.evaluation_rose", log, turn)], step=turn.step)
    return None


def overfitting(run: Run, found: Signs) -> Sign | None:
    gap = _score_gap(run)
    if gap and not (run.descent and run.series("eval_loss")):
        return gap
    log, descent = need(run.log, "log"), need(run.descent, "losses")
    evaluation = need(run.series("eval_loss"), "evaluations")
    if turn := _evaluation_turn(run):
        nearest = np.argsort(np.abs(descent.loss.steps - turn.step))
        then = float(descent.loss.values[nearest[: max(1, len(nearest) // 10)]].mean())
        # If the training loss rose as well, the run got worse at everything.
        if descent.end < then or descent.end < MEMORISED * descent.start:
            evidence = [
                _rise("finetuning.training.evaluation_rose", log, turn),
                say("finetuning.training.kept_falling", then=then, end=descent.end),
                *_metric_meanwhile(run, turn),
            ]
            return Sign(evidence, step=turn.step)
    last, start, end = float(evaluation.values[-1]), descent.start, descent.end
    memorised = end < MEMORISED * start and last > HELD_OUT_FACTOR * end
    # Any good fit ends with a gap. It is a fault where the held-out result is poor.
    failing = run.meets_goal is False and "weak_class" not in found
    poor = POOR_WHEN_FAILING if failing else POOR_HELD_OUT
    if memorised and not run.meets_goal and last > poor * start:
        return Sign([say("finetuning.training.gap", train=end, start=start, held_out=last)])
    return gap


def _score_gap(run: Run) -> Sign | None:
    """From results that give the score on the training rows too."""
    trained = run.scores.metrics.get(f"train_{run.metric}")
    if trained is None or run.score is None or run.meets_goal:
        return None
    if run.lead(trained, run.score) < TRAIN_SCORE_LEAD * max(trained, run.score):
        return None
    return Sign(
        [say("finetuning.training.score_gap", metric=run.metric, train=trained, held_out=run.score)]
    )


def _metric_meanwhile(run: Run, turn: Turn) -> list[str]:
    scores = run.series(f"eval_{run.metric}")
    if run.metric == "loss" or not scores:
        return []
    then, end = scores.at(turn.step), float(scores.values[-1])
    key = (
        "finetuning.training.metric_improved"
        if run.lead(end, then) > 0
        else "finetuning.training.metric_fell"
    )
    return [say(key, metric=run.metric, then=then, end=end)]


def _whole_descent(run: Run) -> Descent:
    need(run.log, "log")
    descent = need(run.descent, "losses")
    if not descent.from_the_start:
        raise Missing("beginning")
    return descent


def _evaluation_drop(run: Run) -> float:
    values = run.series("eval_loss").values
    return 1 - values[-1] / values[0] if len(values) > 1 and values[0] > 0 else 0.0


def loss_flat(run: Run, found: Signs) -> Sign | None:
    guessing = (
        [] if found.keys() & {"loss_rebound", "overfitting"} or does_well(run) else at_chance(run)
    )
    descent = run.descent
    if guessing and not (descent and descent.from_the_start and descent.share < FLAT_LOSS):
        return Sign(guessing, harmless="nan_inf" in found)
    descent = _whole_descent(run)
    has_fallen = descent.share >= FLAT_LOSS or _evaluation_drop(run) >= FLAT_LOSS
    if (has_fallen and not guessing) or "loss_rebound" in found:
        return None
    if descent.share + CLEAR_SIGMAS * descent.error / descent.start > SLOW_LOSS and not guessing:
        raise Missing("quiet_losses")
    evidence = [
        say(
            "finetuning.training.flat",
            start=descent.start,
            end=descent.end,
            count=len(descent.loss),
        )
    ]
    classes = run.class_count
    if guessing:
        evidence += guessing
    elif classes > 1 and math.isclose(descent.end, math.log(classes), rel_tol=FLAT_LOSS):
        evidence.append(
            say("finetuning.training.chance", classes=classes, chance=math.log(classes))
        )
    return Sign(evidence, harmless=does_well(run) or "nan_inf" in found)


def does_well(run: Run) -> bool:
    if run.meets_goal is not None:
        return run.meets_goal
    return run.metric in ("accuracy", "macro_f1", "f1") and (run.score or 0) >= GOOD_SCORE


def _unconverged(run: Run, descent: Descent) -> bool:
    """Where batch noise hides the shape of the training loss, the evaluation loss shows it."""
    first, second = descent.halves
    if run.log and abs(first) + abs(second) < SHAPE_SIGMAS * descent.error:
        evaluation = measure_descent(run.log, run.series("eval_loss"))
        return bool(evaluation and evaluation.still_falling and evaluation.share > FLAT_LOSS)
    return descent.still_falling


def _too_slow(run: Run) -> float:
    """The drop below which a loss that has not levelled off counts as underfitting."""
    rate, rates = run.config.number("learning_rate"), learning_rates(run.config)
    if rate is not None and rate < rates.low:
        return SLOW_AT_LOW_RATE
    # At a usual rate, a strong base model may simply have had little to learn.
    return SLOW_LOSS if rate is None or rate < 2 * rates.low or run.meets_goal is False else 0.0


def underfitting(run: Run, found: Signs) -> Sign | None:
    descent = _whole_descent(run)
    if does_well(run) or found.keys() & {*BROKEN, "overfitting"}:
        return None
    slow = _unconverged(run, descent) and max(descent.share, _evaluation_drop(run)) < _too_slow(run)
    # A fault in the data keeps the loss up too, and is the better explanation.
    in_data = {"noisy_labels", "class_imbalance", "distribution_shift", "format_errors"}
    unexplained = run.meets_goal is False and not found.keys() & in_data
    high = unexplained and descent.share < STAYS_HIGH and "weak_class" not in found
    unfinished = descent.still_falling and descent.end > MEMORISED * descent.start
    is_flat = "loss_flat" in found and descent.share < FLAT_LOSS
    if not (slow or high or (unexplained and unfinished) or is_flat):
        return None
    evidence = [
        say("finetuning.training.high", start=descent.start, end=descent.end, share=descent.share)
    ]
    if descent.still_falling:
        first, second = descent.halves
        evidence.append(say("finetuning.training.still_falling", first=first, second=second))
    if evaluation := run.series("eval_loss"):
        evidence.append(say("finetuning.training.evaluation_ends", end=evaluation.values[-1]))
    return Sign(evidence)
