"""What a run did with its recordings, and which ones it had no use for."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec
import pytest

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.plugin.options import OUT, shown
from pytest_accuracy.plugin.workers import without_group
from pytest_accuracy.recordings.folder import whole_of
from pytest_accuracy.recordings.manifest import Manifest, read_manifest
from pytest_accuracy.recordings.storage import tidy
from pytest_accuracy.report.console import printable
from pytest_accuracy.results.recording import RecordingUse
from pytest_accuracy.results.report import Report
from pytest_accuracy.results.text import count
from pytest_accuracy.runtimes.ranks import current_rank

SELECTIONS = ("keyword", "markexpr", "deselect", "lf", "stepwise", "ignore", "ignore_glob")


def summarise(report: Report, sent: list[str], folder: Path, config: pytest.Config) -> list[str]:
    """`sent` has each test's written recordings, as JSON."""
    written = [use for each in sent for use in msgspec.json.decode(each, type=list[RecordingUse])]
    if written:
        tidy(folder)
    elif config.getoption("accuracy_record") and not report.blocks:
        report.run.problems.append(say("plugin.nothing_recorded"))
    lines = list(_written(written, folder, config))
    read = [check.recording for test in report.tests for check in test.checks if check.recording]
    read = [use for use in read if not use.interpreter]
    if written or read or config.getoption("accuracy_baseline") == "recorded":
        used = {whole_of(config.rootpath / use.path) for use in written + read}
        if unused := list(_unused(report, folder, used, config)):
            lines.append(
                say("plugin.can_delete", recordings=count(len(unused), "unused recording"))
            )
            lines += [f"  {shown(path, config.invocation_params.dir)}" for path in unused]
    return [printable(line) for line in lines]


def _written(written: list[RecordingUse], folder: Path, config: pytest.Config) -> Iterator[str]:
    here = config.invocation_params.dir
    if actions := Counter(use.action for use in written):
        counts = ", ".join(f"{number} {action}" for action, number in sorted(actions.items()))
        yield say("plugin.recordings_in", folder=shown(folder, here), counts=counts)
    for use in (each for each in written if each.action == "replaced"):
        yield say("plugin.replaced", path=use.path)
        yield from (f"  {change}" for change in use.changes)
        old = config.stash[OUT] / "replaced" / (config.rootpath / use.path).relative_to(folder)
        if old.exists():
            yield say("plugin.old_one_kept", old=shown(old, here))


def _unused(report: Report, folder: Path, used: set[Path], config: pytest.Config) -> Iterator[Path]:
    """Only those that are surely unused: a test that was left out, or failed, may need its own."""
    rank = current_rank()
    tests = {without_group(test.nodeid): test for test in report.tests}
    uses_all = config.getoption("accuracy_record") or "recorded" in (
        config.getoption("accuracy_baseline") or config.getini("accuracy_baseline")
    )
    for path, manifest in _manifests(folder, used):
        file = manifest.test.partition("::")[0]
        if manifest.rank != (rank and rank.number):
            continue
        if test := tests.get(manifest.test):
            is_unused = uses_all and all(check.verdict == "pass" for check in test.checks)
            is_unused = is_unused and test.verdict == "pass"
        else:
            is_whole = report.run.status == "complete" and file not in tests
            source = config.rootpath / file
            is_unused = not source.exists() or (is_whole and _ran_in_full(source, config))
        if is_unused:
            yield path


def _manifests(folder: Path, used: set[Path]) -> Iterator[tuple[Path, Manifest]]:
    for path in sorted(each for each in folder.rglob("*.yaml") if whole_of(each) not in used):
        try:
            yield path, read_manifest(path)
        except CannotCheck:
            continue  # The user's own file, or one whose test has said what is wrong with it.


def _ran_in_full(file: Path, config: pytest.Config) -> bool:
    if any(config.getoption(name, None) for name in SELECTIONS):
        return False
    asked = (Path(os.path.abspath(config.invocation_params.dir / each)) for each in config.args)
    return any(file.is_relative_to(path) for path in asked)
