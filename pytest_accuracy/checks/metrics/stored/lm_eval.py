"""Reads the results and samples files of lm-evaluation-harness."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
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
_SAMPLE_KEYS = ("doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter")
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
    if not isinstance(row, Mapping) or "doc_id" not in row:
        return False
    return isinstance(row.get("metrics"), list) or "filtered_resps" in row or "resps" in row


def _metrics_of(row: Mapping[str, Any]) -> list[str]:
    """Before 0.4.6 a sample does not list its metrics. They are the keys that it has besides."""
    if isinstance(row.get("metrics"), list):
        return list(map(str, row["metrics"]))
    return [key for key in row if key not in _SAMPLE_KEYS and not key.endswith("_hash")]


def read_samples(
    rows: Iterable[tuple[int, Any]], path: Path, task: str, filters: Sequence[str] = ()
) -> MetricFile:
    """Older files have a row for each filter without its name, in the order of `filters`."""
    found = MetricFile()
    metrics: dict[str, Samples] = {}
    seen: Counter[str] = Counter()
    for line, row in islice(rows, MOST_ROWS):
        place = say("common.at_line", path=path, line=line)
        if not is_sample(row):
            raise CannotCheck(say("metrics.bad_lm_eval_sample", place=place))
        sample = str(row["doc_id"]).removesuffix(".0")
        found.prompts[task, sample] = str(row.get("prompt_hash"))
        turn = seen[sample]
        seen[sample] += 1
        unnamed = filters[turn] if turn < len(filters) else f"filter{turn + 1}" if turn else None
        for metric in _metrics_of(row):
            name, value = _name(task, metric, row.get("filter", unnamed)), row.get(metric)
            # A corpus metric, such as BLEU or perplexity, logs a pair and not a score. The
            # plain perplexity of a task logs a log-likelihood, which runs the other way.
            if _is_number(value) and metric != "perplexity":
                metrics.setdefault(name, Samples()).add(sample, float(value), place)
            else:
                found.skipped[name] = hash((found.skipped.get(name), str(value)))
    found.values.update(metrics)
    return found


def read_results(document: Mapping[str, Any], path: Path) -> MetricFile:
    """Where a task's samples file lies beside it, the samples stand in for the summary."""
    found = MetricFile(conditions=_conditions(document))
    for task in _section(document, "results"):
        results = _section(document, "results", task)
        filters = dict.fromkeys(str(key).partition(",")[2] for key in results if "," in str(key))
        logged = _samples_beside(path, task, list(filters))
        found.prompts |= logged.prompts
        for key, value in results.items():
            metric, comma, filter_name = str(key).partition(",")
            if not comma or metric.endswith("_stderr"):
                continue
            name = _name(task, metric, filter_name)
            if not _is_number(value):
                found.skipped[name] = value
                continue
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


def _samples_beside(results: Path, task: str, filters: Sequence[str]) -> MetricFile:
    name = f"samples_{task}_{results.stem.rpartition('_')[2]}.jsonl"
    path = inside(results.parent, name)
    if not path.is_file():
        return MetricFile()
    return read_samples(documents.read_jsonl(path), path, task, filters)


def _conditions(document: Mapping[str, Any]) -> dict[str, str]:
    config = _section(document, "config")
    found = {key: document[key] for key in _RUN_CONDITIONS if key in document}
    found |= {key: config[key] for key in _CONFIG_CONDITIONS if key in config}
    for key in _TASK_CONDITIONS:
        found |= {f"{key} of {task}": value for task, value in _section(document, key).items()}
    return {key: str(value) for key, value in found.items()}
