"""Outputs that are not in the task's format, and the training rows that teach them."""

from __future__ import annotations

import json
import re

from pytest_accuracy.checks.finetuning.phrases import listing
from pytest_accuracy.checks.finetuning.reading.scores import Prediction
from pytest_accuracy.checks.finetuning.run import Run
from pytest_accuracy.checks.finetuning.symptoms.sign import Missing, Sign, Signs, need
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.thresholds import MALFORMED

FORMAT_FAILURE = re.compile(
    r"(format|parse|parsing|json)_(error|fail)\w*|(invalid|unparse?able|malformed)\w*"
)
FORMAT_SUCCESS = re.compile(
    r"(json|format)_(valid|validity|accuracy|compliance)(_rate)?|(valid_)?json_rate|parse_rate"
)


def format_errors(run: Run, _found: Signs) -> Sign | None:
    measured, mixed = _malformed_outputs(run), mixed_formats(run)
    if measured is None and run.train is None:
        raise Missing("outputs")
    share, evidence = measured or (0.0, [])
    if share >= MALFORMED:
        return Sign(evidence + mixed, share=share)
    return Sign(mixed) if mixed else None


def _malformed_outputs(run: Run) -> tuple[float, list[str]] | None:
    """The largest share that the results show, since each source may miss some."""
    scores, found = run.scores, []
    for name, value in scores.metrics.items():
        if FORMAT_SUCCESS.fullmatch(name):
            share = 1 - (value / 100 if value > 1 else value)
        elif FORMAT_FAILURE.fullmatch(name) and (value < 1 or "rate" in name):
            share = value / 100 if value > 1 else value
        elif FORMAT_FAILURE.fullmatch(name) and scores.samples:
            share = value / scores.samples
        else:
            continue
        found.append((share, [say("finetuning.formats.stated_format", name=name, value=value)]))
    if scores.confusion and scores.samples:
        lost = scores.samples - sum(map(sum, scores.confusion.counts))
        text = say("finetuning.formats.lost", count=lost, of=scores.samples)
        found.append((lost / scores.samples, [text]))
    if scores.predictions and (run.task.labels or run.task.answers_in_json):
        bad = [p for p in scores.predictions if _is_malformed(p, run)]
        rows = max(scores.samples or 0, len(scores.predictions))
        # The few mistakes that a report lists stand for all of them.
        wrong = 1 - scores.metrics.get("accuracy", 1.0) if scores.only_errors else 0
        share = max(len(bad) / rows, wrong * len(bad) / len(scores.predictions) * (len(bad) > 1))
        example = (bad[0].raw or "".join(bad[0].answers))[:80] if bad else ""
        text = say(
            "finetuning.formats.malformed", count=len(bad), of=len(scores.predictions), text=example
        )
        found.append((share, [text]))
    if not found:
        return None
    telling = [text for share, texts in found if share >= MALFORMED for text in texts]
    return max(share for share, _ in found), telling


def _is_malformed(prediction: Prediction, run: Run) -> bool:
    if run.task.answers_in_json and prediction.raw is not None:
        try:
            json.loads(prediction.raw)
        except (ValueError, RecursionError):
            # Unless the raw output is just the label, and the evaluation took it as such.
            return prediction.raw not in run.task.labels
    labels = run.task.labels
    # The expected answer shows whether answers are written as bare labels at all.
    comparable = bool(labels) and prediction.expected in (None, *labels)
    return comparable and any(answer not in labels for answer in prediction.answers)


def usual_format(run: Run) -> str:
    return need(run.train, "data").formats.most_common(1)[0][0]


def mixed_formats(run: Run) -> list[str]:
    train = run.train
    if train is None:
        return []
    usual = usual_format(run)
    # An assistant may rightly answer some requests in JSON and others in prose.
    fixed = run.task.answers_in_json or run.task.kind in ("classification", "extraction")
    odd = [
        form
        for form, _ in train.formats.most_common()[1:]
        if fixed or train.labels or form.partition("/")[0] != usual.partition("/")[0]
    ]
    if sum(train.formats[form] for form in odd) < MALFORMED * train.size:
        return []
    return [
        say(
            "finetuning.formats.mixed",
            count=train.formats[form],
            of=train.size,
            file=train.name,
            form=describe_format(form),
            usual=describe_format(usual),
            lines=listing(train.format_lines[form][:8]),
        )
        for form in odd[:3]
    ]


def describe_format(form: str) -> str:
    layout, _, shape = form.rpartition("/")
    return say(
        "finetuning.formats.form", layout=layout, shape=say(f"finetuning.formats.shape_{shape}")
    )
