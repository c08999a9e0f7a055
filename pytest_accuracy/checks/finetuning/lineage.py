"""What changed from each version to the next, and what that did."""

from __future__ import annotations

from collections.abc import Sized

from pytest_accuracy.checks.finetuning.phrases import as_texts, listing
from pytest_accuracy.checks.finetuning.reading.config import ADDITIONS
from pytest_accuracy.checks.finetuning.run import Run, Version
from pytest_accuracy.messages import say
from pytest_accuracy.results.finetuning import VersionStep


def changes(old: Version, new: Version) -> dict[str, tuple[object, object]]:
    """A setting that only one of them states is unknown, not changed, unless it is an addition."""
    before, after = old.config.values, new.config.values
    changed = {
        name: (before.get(name), after.get(name))
        for name in {**before, **after}
        if before.get(name) != after.get(name)
        and (name in ADDITIONS or (name in before and name in after))
    }
    # Alpha that follows the rank keeps the update's scale, so the two are one change.
    if "lora_r" in changed and "lora_alpha" in changed and _scale(old) == _scale(new):
        del changed["lora_alpha"]
    data = [
        (old.train_rows, new.train_rows),
        (old.class_rows, new.class_rows),
        (old.data_hash, new.data_hash),
    ]
    if pair := next(((a, b) for a, b in data if a and b and a != b), None):
        changed["data"] = pair
    return changed


def _scale(version: Version) -> float:
    return (version.config.number("lora_alpha") or 0) / (version.config.number("lora_r") or 1)


def show(value: object) -> str:
    if value is None:
        return say("finetuning.common.unset")
    if isinstance(value, dict) and len(value) <= 6:
        return listing(f"{key}={entry}" for key, entry in value.items())
    if isinstance(value, Sized) and not isinstance(value, str):
        return say("finetuning.common.entries", count=len(value))
    return f"{value:g}" if isinstance(value, float) else str(value)


def describe_changes(old: Version, new: Version) -> list[str]:
    return [
        say(
            "finetuning.lineage.change",
            setting=say("finetuning.lineage.data") if name == "data" else name,
            old=show(before),
            new=show(after),
        )
        for name, (before, after) in changes(old, new).items()
    ]


def ancestry(run: Run) -> list[VersionStep]:
    """From the first version down to the diagnosed one."""
    steps: dict[str, VersionStep] = {}
    version: Version | None = run.version
    while version and version.name and version.name not in steps:
        parent = run.versions.get(version.parent or "")
        changed = (describe_changes(parent, version) or version.stated_changes) if parent else []
        steps[version.name] = VersionStep(
            version=version.name,
            score=version.scores.metrics.get(run.metric or ""),
            changes=as_texts(changed),
        )
        version = parent
    return list(reversed(steps.values()))


def parent_lead(run: Run) -> float | None:
    """How much better the parent scored."""
    score = run.parent.scores.metrics.get(run.metric or "") if run.parent else None
    return None if score is None or run.score is None else run.lead(score, run.score)


def lineage_remarks(run: Run) -> list[str]:
    if run.parent is None:
        named = run.version.parent
        return [say("finetuning.lineage.no_parent", parent=named)] if named else []
    changed, parent = describe_changes(run.parent, run.version), run.parent.name
    remarks = []
    if changed:
        remarks.append(say("finetuning.lineage.changed", parent=parent, changes=listing(changed)))
    if parent_lead(run) is not None:
        then = run.parent.scores.metrics[run.metric or ""]
        remarks.append(
            say(
                "finetuning.lineage.effect",
                parent=parent,
                metric=run.metric,
                then=then,
                now=run.score,
            )
        )
    if (count := len(changes(run.parent, run.version).keys() - {"seed"})) > 1:
        remarks.append(say("finetuning.lineage.several", count=count, parent=parent))
    return remarks
