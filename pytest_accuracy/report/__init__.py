"""Renders results as files. It works from the result model alone, and needs no framework."""

from __future__ import annotations

from pathlib import Path

from pytest_accuracy.report.folder import publish
from pytest_accuracy.report.provenance import start_run
from pytest_accuracy.report.storage import attachments, encode_report
from pytest_accuracy.results.report import Report

__all__ = ["start_run", "write_reports"]


def write_reports(report: Report, out: Path, lang: str = "en") -> Path:
    """Writes every report under `out`, and returns the page's path. Raises CannotCheck."""
    files: dict[str, str | bytes] = {
        **attachments(report),
        "report.json": encode_report(report, {}),
    }
    publish(files, out, is_final=report.run.status != "unfinished")
    return out / "report.html"
