"""Renders results as files. It works from the result model alone, and needs no framework."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from pytest_accuracy.messages import say
from pytest_accuracy.report import json_summaries, markdown
from pytest_accuracy.report.folder import MANIFEST, publishing
from pytest_accuracy.report.html import Drawing
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.report.provenance import start_run
from pytest_accuracy.report.storage import as_stored, attachments, report_document, to_json
from pytest_accuracy.results.report import Report

__all__ = ["start_run", "supersede", "write_reports"]


def write_reports(report: Report, out: Path, lang: str = "en") -> Path:
    """Writes every report under `out`, and returns the page's path. Raises CannotCheck."""
    report = as_stored(report, Report)
    files: dict[str, str | bytes] = {
        **attachments(report.tests),
        **report.files,
        **{name: to_json(document(report)) for name, document in json_summaries.FILES.items()},
        "report.html": Drawing(lang).page(report),
    }
    names = sorted({*files, "report.md", "report.json"})
    files["report.md"] = markdown.render(report, Labels(lang), names)
    # report.json is written last, so a reader who finds it also finds the rest of its run.
    files["report.json"] = to_json(report_document(report, names))
    contents = {
        name: text.encode() if isinstance(text, str) else text for name, text in files.items()
    }
    has_results = any(test.checks for test in report.tests)
    with publishing(contents, out, run=report.run.id, has_results=has_results):
        return out / "report.html"


def supersede(out: Path, command: Sequence[str]) -> None:
    """For a command that failed before it checked anything: no older report may stand for it."""
    if os.path.isfile(out / MANIFEST):
        run = start_run(command)
        # Not the error's text, which may quote a secret from the command line.
        run.status, run.problems = "interrupted", [say("report.nothing_ran")]
        write_reports(Report(run=run, tests=[]), out)
