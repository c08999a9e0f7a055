"""Reads a task folder, a Trainer's output folder or one log into a Run.

data_source.yaml may hold credentials, and is never opened.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from itertools import islice
from pathlib import Path

from pytest_accuracy.checks.finetuning.logs.files import first_log, log_files, read_log
from pytest_accuracy.checks.finetuning.logs.names import Naming
from pytest_accuracy.checks.finetuning.reading.config import read_config
from pytest_accuracy.checks.finetuning.reading.fields import Fields, as_text, read_fields
from pytest_accuracy.checks.finetuning.reading.rows import Split, read_split
from pytest_accuracy.checks.finetuning.reading.scores import read_scores
from pytest_accuracy.checks.finetuning.reading.spellings import merged
from pytest_accuracy.checks.finetuning.reading.task import Task, read_task
from pytest_accuracy.checks.finetuning.run import Run, Version
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.documents import read_jsonl
from pytest_accuracy.files.names import natural_order
from pytest_accuracy.messages import say

RESULTS = "benchmarks/results"
SHARED_CONFIG = "configs/training_config.yaml"
TRAINER_RESULTS = ("test_results.json", "eval_results.json", "all_results.json")
MOST_PREDICTIONS = 200_000
SPLIT_NAMES = (("valid", "validation", "val", "dev", "eval"), ("test",))


def read_run(path: Path, version: str | None, naming: Naming) -> Run:
    if not path.exists():
        raise CannotCheck(say("finetuning.no_such_run", path=path))
    if path.name == "task.yaml":
        path = path.parent
    if any((path / name).exists() for name in ("task.yaml", "versions", RESULTS)):
        return _read_task_folder(path, version, naming)
    if version is not None:
        raise CannotCheck(say("finetuning.no_versions", path=path))
    return _read_trainer_output(path, naming)


def _read_trainer_output(path: Path, naming: Naming) -> Run:
    results = [read_fields(path / name) for name in TRAINER_RESULTS if path.is_dir()]
    # The Trainer keeps its log only if the script asks, and the scores are worth judging without.
    log = (
        first_log(log_files(path), naming)[0]
        if any(r.content for r in results)
        else read_log(path, naming)
    )
    folders = [path] if path.is_dir() else []
    if log and (folders or path.name == "trainer_state.json"):
        folders.append(log.path.parent)
    adapters = [read_fields(folder / "adapter_config.json") for folder in folders]
    version = Version(
        config=read_config(adapters),
        scores=read_scores(results, ()),
        train_rows=next(filter(None, (fields.count("train_samples") for fields in results)), None),
    )
    run = Run(path, Task(path.resolve().name), version, log=log)
    if path.is_dir():
        _add_data(run)
    return run


def _read_task_folder(folder: Path, wanted: str | None, naming: Naming) -> Run:
    fields = read_fields(folder / "task.yaml")
    task = read_task(fields, folder.resolve().name)
    names = version_names(folder)
    versions = {name: _read_version(folder, name, task) for name in names}
    evaluated = [name for name in names if versions[name].scores.metrics]
    active = fields.text("version") or next(reversed(evaluated or names), None)
    name = wanted or active
    if name is not None and name not in versions and (versions or name != active):
        known = ", ".join(names) or say("finetuning.none")
        raise CannotCheck(say("finetuning.no_such_version", folder=folder, name=name, names=known))
    version = versions.get(name or "", Version(name))
    run = Run(folder, task, version, versions)

    # Files that name no version describe the active one.
    owners = {name, None} if name == active else {name}
    logs = [p for p in log_files(folder) if _owner(p.relative_to(folder), names) in owners]
    logs.sort(key=lambda path: _owner(path.relative_to(folder), names) is None)
    run.log, unreadable = first_log(logs, naming)
    run.remarks += [
        say("finetuning.common.unreadable", file=p.relative_to(folder)) for p in unreadable
    ]
    sources = [read_fields(run.log.path.parent / "adapter_config.json")] if run.log else []
    if name == active:
        sources += [read_fields(folder / SHARED_CONFIG), fields.section("training")]
        if not version.scores.metrics:
            report = read_fields(folder / RESULTS / "evaluation_report.yaml")
            version.scores = read_scores([report], task.labels)
    run.fallback_config = read_config(sources)
    _add_data(run)
    left_out = len(run.config.excluded_lines)
    if run.train and version.train_rows not in (None, run.train.size, run.train.size + left_out):
        key = (
            "finetuning.common.data_differs"
            if name == active
            else "finetuning.common.data_moved_on"
        )
        run.remarks.append(
            say(key, file=run.train.name, now=run.train.size, then=version.train_rows)
        )
        if name != active:
            run.train, run.held_out = None, []
    return run


def version_names(folder: Path) -> list[str]:
    names = {path.name for path in folder.glob("versions/[!.]*") if path.is_dir()}
    files = folder.glob(f"{RESULTS}/*_results.json")
    results = {path.name.removesuffix("_results.json") for path in files}
    return sorted(names | {name for name in results if "_seed" not in name}, key=natural_order)


def _owner(path: Path, names: Collection[str]) -> str | None:
    """The version that a path names: "logs/v1.log" names v1, and neither "v10" nor "v1.1" does."""
    for name in sorted(names, key=len, reverse=True):
        if re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_]|\.\d)", path.as_posix()):
            return name
    unlisted = re.search(r"(?<![^\W_])v\d+(?![^\W_])", path.as_posix())
    return unlisted[0] if unlisted and names else None


def _read_version(folder: Path, name: str, task: Task) -> Version:
    home, results = folder / "versions" / name, folder / RESULTS
    lineage = read_fields(home / "lineage.yaml")
    sources = [
        read_fields(results / f"{name}_results.json"),
        read_fields(home / "results.json"),
        lineage.section("results"),
    ]
    if (path := results / f"{name}_predictions.jsonl").exists():
        rows = [row for _, row in islice(read_jsonl(path), MOST_PREDICTIONS)]
        sources.insert(0, Fields({"predictions": rows}, str(path)))
    seeds = [p for p in results.glob("*_results.json") if p.name.startswith(f"{name}_seed")]
    sources.append(Fields({"runs": [read_fields(p).content for p in sorted(seeds)]}, str(results)))

    data = lineage.section("data")
    data = data if data.content else read_fields(home / "data_snapshot.json")
    train_rows = data.count("train_count")
    return Version(
        name=name,
        parent=lineage.text("parent"),
        config=read_config([lineage.section("config"), read_fields(home / "config.yaml")]),
        scores=read_scores(sources, task.labels),
        train_rows=train_rows,
        class_rows=_class_rows(data.section("class_distribution"), train_rows),
        data_hash=data.text("source_hash"),
        stated_changes=[as_text(change) for change in lineage.items("changes")],
    )


def _class_rows(distribution: Fields, train_rows: int | None) -> dict[str, int]:
    if distribution.section("train").content:
        distribution = distribution.section("train")
    sizes = {
        as_text(label): max(0.0, Fields({"rows": size}, distribution.place).number("rows") or 0.0)
        for label, size in distribution.content.items()
    }
    # Some files give shares instead of counts.
    scale = (train_rows or 0) if sum(sizes.values()) <= 1.01 else 1
    return merged({label: round(size * scale) for label, size in sizes.items()}) if scale else {}


def _add_data(run: Run) -> None:
    def read(names: tuple[str, ...], excluded: Collection[int] = ()) -> Split | None:
        paths = (
            run.path / place / f"{name}{suffix}"
            for place in ("data", "data/chat_format", "")
            for name in names
            for suffix in (".jsonl", ".json", ".csv", ".tsv")
        )
        if (path := next(filter(Path.is_file, paths), None)) is None:
            return None
        known = run.train.labels if run.train else ()
        return read_split(path, path.relative_to(run.path).as_posix(), run.task, excluded, known)

    run.train = read(("train",), run.config.excluded_lines)
    run.held_out = [split for names in SPLIT_NAMES if (split := read(names))]
