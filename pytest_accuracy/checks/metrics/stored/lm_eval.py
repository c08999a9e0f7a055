"""Reads the results and samples files of lm-evaluation-harness."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any, TypeGuard

from pytest_accuracy.checks.metrics.stored.metric_file import MOST_ROWS, MetricFile, Samples
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files import documents
from pytest_accuracy.files.atomic import inside
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.thresholds import LOGGED_MEAN_ROUNDING

_RUN_CONDITIONS = (
    "chat_template_sha", "system_instruction_sha", "fewshot_as_multiturn", "lm_eval_version",
)  # fmt: skip
_CONFIG_CONDITIONS = ("model_dtype", "limit", "gen_kwargs", "random_seed", "fewshot_seed")
_TASK_CONDITIONS = ("n-shot", "versions", "task_hashes")


def _section(document: Any, *keys: str) -> Mapping[str, Any]:
    for key in keys:
        document = document.get(key) if isinstance(document, Mapping) else None
    return document if isinstance(document, Mapping) else {}


def _is_number(value: Any) -> TypeGuard[float]:
    return isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**63)


def _name(task: str, metric: str, filter_name: Any) -> str:
    suffix = "" if filter_name in ("none", "", None) else f",{filter_name}"
    return f"{task}{'/' if task else ''}{metric}{suffix}"


def is_results(document: Any) -> bool:
    tasks = _section(document, "results")
    return any("," in str(key) for task in tasks for key in _section(tasks, task))


def is_sample(row: Any) -> bool:
    return isinstance(row, Mapping) and "doc_id" in row and isinstance(row.get("metrics"), list)


def slim(row: Mapping[str, Any]) -> dict[str, Any]:
    """Without the document and the responses, which are most of a samples file."""
    keys = ("doc_id", "metrics", "filter", "prompt_hash", *map(str, row["metrics"]))
    return {key: row.get(key) for key in keys}


def read_samples(rows: Iterable[tuple[str, Any]], task: str) -> MetricFile:
    found = MetricFile()
    metrics: dict[str, Samples] = {}
    for place, row in rows:
        if not is_sample(row):
            raise CannotCheck(say("metrics.bad_lm_eval_sample", place=place))
        sample = str(row["doc_id"])
        found.prompts[task, sample] = str(row.get("prompt_hash"))
        for metric in map(str, row["metrics"]):
            # A corpus metric, such as BLEU or perplexity, logs a pair and not a score. The
            # plain perplexity of a task logs a log-likelihood, which runs the other way.
            if _is_number(row.get(metric)) and metric != "perplexity":
                samples = metrics.setdefault(_name(task, metric, row.get("filter")), Samples())
                samples.add(sample, float(row[metric]), place)
    found.values.update(metrics)
    return found


def read_results(document: Mapping[str, Any], path: Path) -> MetricFile:
    """Where a task's samples file lies beside it, the samples stand in for the summary."""
    found = MetricFile(conditions=_conditions(document))
    for task in _section(document, "results"):
        results = _section(document, "results", task)
        logged = _samples_beside(path, task)
        found.prompts |= logged.prompts
        for key, value in results.items():
            metric, comma, filter_name = str(key).partition(",")
            if not comma or metric.endswith("_stderr") or not _is_number(value):
                continue
            name = _name(task, metric, filter_name)
            samples = logged.values.get(name)
            is_sample_mean = isinstance(samples, Samples) and math.isclose(
                fmean(samples.scores.values()), value, rel_tol=LOGGED_MEAN_ROUNDING
            )
            found.values[name] = samples if samples and is_sample_mean else float(value)
            if _is_number(error := results.get(f"{metric}_stderr,{filter_name}")) and error >= 0:
                found.errors[name] = float(error)
            size = _section(document, "n-samples", task).get("effective", results.get("sample_len"))
            if isinstance(size, int) and size > 0:
                found.sizes[name] = size
            if isinstance(rises := _section(document, "higher_is_better", task).get(metric), bool):
                found.directions[name] = rises
    return found


def _samples_beside(results: Path, task: str) -> MetricFile:
    name = f"samples_{task}_{results.stem.rpartition('_')[2]}.jsonl"
    path = inside(results.parent, name)
    if not path.is_file():
        return MetricFile()
    lines = islice(documents.read_jsonl(path), MOST_ROWS)
    rows = ((say("common.at_line", path=path, line=line), row) for line, row in lines)
    return read_samples(rows, task)


def _conditions(document: Mapping[str, Any]) -> dict[str, str]:
    config = _section(document, "config")
    found = {key: document[key] for key in _RUN_CONDITIONS if key in document}
    found |= {key: config[key] for key in _CONFIG_CONDITIONS if key in config}
    for key in _TASK_CONDITIONS:
        found |= {f"{key} of {task}": value for task, value in _section(document, key).items()}
    return {key: str(value) for key, value in found.items()}
