"""What a run was meant to achieve, from task.yaml."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from pytest_accuracy.checks.finetuning.metric_names import USUAL, metric_name
from pytest_accuracy.checks.finetuning.reading.fields import Fields, as_text


@dataclass
class Task:
    name: str
    kind: str | None = None
    metric: str | None = None
    goal: float | None = None
    labels: list[str] = field(default_factory=list)
    label_field: str | None = None
    """The key of the label in a JSON answer."""
    answers_in_json: bool = False
    inputs: list[str] = field(default_factory=list)
    """The fields of a row that the prompt is made from."""


def read_task(fields: Fields, default_name: str) -> Task:
    schema = fields.section("output_format.schema").content
    enums = {
        str(key): entry["enum"]
        for key, entry in schema.items()
        if isinstance(entry, dict) and isinstance(entry.get("enum"), list)
    }
    label_field = next(iter(enums), None)
    labels = enums[label_field] if label_field else fields.items("labels", "output_format.labels")
    criteria = fields.section("success_criteria")
    # Some write `macro_f1: 0.8`.
    named = [str(key) for key in criteria.content if metric_name(key) in USUAL]
    metric = criteria.text("primary_metric", "metric") or next(iter(named), None)
    return Task(
        name=fields.text("task_name", "name") or default_name,
        kind=(fields.text("task_type") or "").lower() or None,
        metric=metric and metric_name(metric),
        goal=criteria.number("threshold", "target", *([metric] if metric else [])),
        labels=[as_text(label) for label in labels],
        label_field=label_field,
        answers_in_json=fields.text("output_format.type") == "json",
        inputs=re.findall(r"\{(\w+)\}", fields.text("input_template") or ""),
    )
