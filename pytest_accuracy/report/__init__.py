"""Renders results as files. It works from the result model alone, and needs no framework."""

from __future__ import annotations

from pathlib import Path

from pytest_accuracy.report import markdown, snapshot
from pytest_accuracy.report.folder import publish
from pytest_accuracy.report.html import Drawing
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.report.provenance import start_run
from pytest_accuracy.report.storage import as_stored, attachments, encode_report, to_json
from pytest_accuracy.results.report import Report

__all__ = ["start_run", "write_reports"]


def write_reports(report: Report, out: Path, lang: str = "en") -> Path:
    """Writes every report under `out`, and returns the page's path. Raises CannotCheck."""
    report = as_stored(report, Report)
    files: dict[str, str | bytes] = {
        **attachments(report.tests),
        **report.files,
        "meta/accuracy-profile.json": to_json(snapshot.profile(report)),
        "meta/root-causes.json": to_json(snapshot.root_causes(report)),
        "artifacts/accuracy.lock.json": to_json(snapshot.lock(report)),
        "report.html": Drawing(lang).page(report),
    }
    names = sorted({*files, "report.md", "report.json"})
    files["report.md"] = markdown.render(report, Labels(lang), names)
    # It is written last, so where report.json is, the rest of its run is too.
    files["report.json"] = encode_report(report, names)
    publish(files, out, is_final=report.run.status != "unfinished")
    return out / "report.html"
