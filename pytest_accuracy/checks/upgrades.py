"""What every check says about the versions that its recorded baseline ran under."""

from __future__ import annotations

from pytest_accuracy.checks.context import Context
from pytest_accuracy.messages import say
from pytest_accuracy.results.check import Check
from pytest_accuracy.runtimes.packages import imported_versions


def add_versions(result: Check, context: Context) -> None:
    """An upgrade often ends in a crash or in other inputs, before the sides are compared."""
    entry, manifest = context.recordings.just_read or (None, None)
    context.recordings.just_read = None
    if not (entry and manifest and manifest.environment):
        return
    before = manifest.environment.versions
    now = imported_versions(before)
    if result.verdict == "error" and result.recording is None:
        result.baseline, result.recording = manifest.environment, entry.use("compared", "full")
        result.recording.form = manifest.form
        result.recording.changes = [
            say("common.was_and_is", name=name, old=before[name], new=now[name])
            for name in now
            if now[name] != before[name]
        ]
    elif result.verdict == "pass" and (other := context.recordings.interpreter):
        here = now | (result.target.versions if result.target else {})
        if before.items() <= here.items() and context.is_one_factory():
            versions = ", ".join(f"{name} {version}" for name, version in before.items())
            result.warnings.append(say("upgrades.same_versions", python=other.name, all=versions))
