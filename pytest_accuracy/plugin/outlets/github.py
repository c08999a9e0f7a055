"""GitHub Actions: an annotation on each line at fault, and the job's summary."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from pytest_accuracy.messages import say
from pytest_accuracy.plugin.options import language
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.report.markdown import render_brief
from pytest_accuracy.report.overview import shared_causes
from pytest_accuracy.results.report import Report
from pytest_accuracy.results.text import count

# GitHub shows no more errors than this for a step, and refuses a summary over 1 MiB.
MOST_ANNOTATIONS = 10
LONGEST_SUMMARY = 200_000

Annotation = tuple[str | None, str, str]
"""Its file and line, its title, and its message."""


def pytest_accuracy_summary(terminal: pytest.TerminalReporter, report: Report) -> None:
    if os.environ.get("GITHUB_ACTIONS") != "true":
        return
    for annotation in list(_annotations(report))[:MOST_ANNOTATIONS]:
        terminal.line(_command(annotation, terminal.config.rootpath))
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        text = render_brief(report, Labels(language(terminal.config)))
        try:
            with open(path, "a", encoding="utf-8") as summary:
                summary.write(text[:LONGEST_SUMMARY].rpartition("\n")[0] + "\n\n")
        except OSError as error:
            terminal.line(say("plugin.cannot_write_summary", path=path, reason=error.strerror))


def _annotations(report: Report) -> Iterator[Annotation]:
    """Every cause gets one annotation before any gets a second, since GitHub shows only a few."""
    for problem in report.run.problems:
        yield None, "accuracy", problem
    blocking = {test.nodeid: test for test in report.tests if test.blocks}
    repeats: list[Annotation] = []
    for group in shared_causes(list(blocking.values())):
        cause, first = group.cause, blocking[group.nodeids[0]]
        title = f"accuracy: {cause.standing} {cause.domain}"
        lines = [cause.summary, *cause.checks[:1]]
        if cause.fix:
            lines.append(say("results.fix_hint", hint=cause.fix.hint))
        tests, some = count(len(group.nodeids), "test"), ", ".join(group.nodeids[:3])
        lines.append(say("plugin.fails_tests", tests=tests, nodeids=some))
        message = "\n".join(lines)
        yield next(iter(group.sources), first.location), title, message
        repeats += [(source, title, message) for source in group.sources[1:]]
    for test in blocking.values():
        if not test.standing_causes:
            yield test.location, f"accuracy: {test.verdict}", f"{test.nodeid}: {test.headline}"
    yield from repeats


def _command(annotation: Annotation, root: Path) -> str:
    place, title, message = annotation
    properties = {}
    file, _, line = (place or "").rpartition(":")
    if line.isdecimal():
        # GitHub wants the path within the repository, whose root may lie above pytest's.
        path, workspace = root / file, Path(os.environ.get("GITHUB_WORKSPACE") or root).resolve()
        if path.resolve().is_relative_to(workspace):
            file = path.resolve().relative_to(workspace).as_posix()
        properties = {"file": file, "line": line}
    pairs = (
        f"{name}={_escape(value).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in (properties | {"title": title}).items()
    )
    return f"::error {','.join(pairs)}::{_escape(message)}"


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
