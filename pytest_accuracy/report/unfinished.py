"""The reports of a run that is still going, which is what stays if its process is killed.

They have each test as soon as it is known. What is said across tests, such as the shared causes,
comes only with the finished reports.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import structs

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.growing import GrowingFile
from pytest_accuracy.messages import say
from pytest_accuracy.report import folder, json_summaries, markdown
from pytest_accuracy.report.html import Drawing
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.report.storage import as_stored, attachments, report_document, to_json
from pytest_accuracy.results.report import Report, Run, TestResult


class Layout(NamedTuple):
    head: str
    entry: Callable[[TestResult], str]
    tail: str
    separator: bytes


class UnfinishedReports:
    def __init__(self, run: Run, tests: Sequence[TestResult], out: Path, lang: str) -> None:
        """Takes the place of the reports in `out`. Raises CannotCheck."""
        self._out, self._attached = out, attachments(tests)
        self._layouts = _layouts(as_stored(Report(run=run, tests=[]), Report), lang)
        self.has_results = any(test.checks for test in tests)
        tests = as_stored(tests, list[TestResult])
        self._files = {
            name: GrowingFile(
                layout.head.encode(),
                {test.nodeid: layout.entry(test).encode() for test in tests},
                layout.tail.encode(),
                layout.separator,
            )
            for name, layout in self._layouts.items()
        }
        contents = {name: text.encode() for name, text in self._attached.items()}
        contents |= {name: file.content for name, file in self._files.items()}
        with folder.publishing(contents, out, run=run.id, has_results=self.has_results):
            for name, file in self._files.items():
                file.adopt(out / name)

    def put(self, nodeid: str, test: TestResult | None) -> None:
        """None takes the test out. Raises CannotCheck, as when another run has taken the folder."""
        stored = test and as_stored(test, TestResult)
        try:
            for name, file in reversed(self._files.items()):
                file.put(nodeid, self._layouts[name].entry(stored).encode() if stored else None)
            attached = attachments([stored] if stored else [])
            new = {name: text for name, text in attached.items() if name not in self._attached}
            folder.attach(new, self._out)
            self._attached |= new
        except OSError as error:
            raise CannotCheck(say("report.cannot_update", out=self._out, error=error)) from error


def _layouts(empty: Report, lang: str) -> dict[str, Layout]:
    labels, drawing = Labels(lang), Drawing(lang)
    names = sorted([*json_summaries.FILES, "report.html", "report.md", "report.json"])
    page_head, page_tail = drawing.page_around_tests(empty)
    text_head, text_tail = markdown.around_tests(empty, labels)
    return {
        **{name: _json_layout(empty, document) for name, document in json_summaries.FILES.items()},
        "report.html": Layout(page_head, drawing.test, page_tail, b"\n"),
        "report.md": Layout(text_head, partial(markdown.render_test, t=labels), text_tail, b"\n"),
        "report.json": _json_layout(empty, partial(report_document, artifacts=names)),
    }


def _json_layout(empty: Report, document: Callable[[Report], dict[str, Any]]) -> Layout:
    def entry(test: TestResult) -> str:
        return to_json(document(structs.replace(empty, tests=[test]))["tests"][0]).decode()

    head, opening, tail = to_json(document(empty)).decode().partition('\n  "tests": [')
    return Layout(head + opening, entry, tail, b",")
