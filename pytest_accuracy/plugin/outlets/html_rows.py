"""pytest-html: our panels in each test's row, two sortable columns, and a summary on top."""

from __future__ import annotations

from functools import cached_property
from html import escape
from typing import TYPE_CHECKING

import pytest

from pytest_accuracy.plugin.options import language
from pytest_accuracy.plugin.reporting.controller import CONTROLLER

if TYPE_CHECKING:
    from pytest_accuracy.report.html import Drawing
    from pytest_accuracy.results.report import TestResult

COLUMNS = {"accuracyDivergence": "First divergence", "accuracyCause": "Top cause"}
AFTER_TEST_ID = 2


class HtmlRows:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._cells: dict[str, tuple[str, str]] = {}
        self._rows: dict[str, pytest.TestReport] = {}

    @cached_property
    def _drawing(self) -> Drawing:
        from pytest_accuracy.report.html import Drawing

        return Drawing(language(self._config))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """pytest-html before 4.2 shows only the extras of the report that makes the row."""
        if report.when == "teardown":
            self._rows.pop(report.nodeid, None)
        else:
            self._rows[report.nodeid] = report

    def pytest_accuracy_result(self, test: TestResult, teardown: pytest.TestReport) -> None:
        from pytest_html import extras

        from pytest_accuracy.messages.translations import translated
        from pytest_accuracy.report.labels import Labels
        from pytest_accuracy.report.overview import place, top_cause

        t = Labels(language(self._config))
        with translated(test, t.lang) as shown:
            self._cells[test.nodeid] = (place(shown.first_divergence, t), top_cause(shown, t))
        panel = extras.html(self._drawing.embedded_test(test))
        row = self._rows.get(test.nodeid, teardown)
        vars(row)["extras"] = [*getattr(row, "extras", []), panel]

    @pytest.hookimpl(optionalhook=True)
    def pytest_html_results_table_header(self, cells: list[str]) -> None:
        from pytest_accuracy.report.labels import Labels

        t = Labels(language(self._config))
        cells[AFTER_TEST_ID:AFTER_TEST_ID] = [
            f'<th class="sortable" data-column-type="{key}">{t(label)}</th>'
            for key, label in COLUMNS.items()
        ]

    @pytest.hookimpl(optionalhook=True)
    def pytest_html_results_table_row(self, report: pytest.TestReport, cells: list[str]) -> None:
        if not cells:
            return  # Another plugin has dropped the row.
        if report.nodeid in self._cells:
            # pytest-html writes the id as markup, and a parameter may be a sample of text.
            cells[:] = [
                cell.replace(report.nodeid, escape(report.nodeid)) if "col-testId" in cell else cell
                for cell in cells
            ]
        texts = self._cells.get(report.nodeid, ("", ""))
        cells[AFTER_TEST_ID:AFTER_TEST_ID] = [
            f'<td class="col-{key}">{escape(" ".join(text.split()))}</td>'
            for key, text in zip(COLUMNS, texts, strict=True)
        ]

    @pytest.hookimpl(optionalhook=True)
    def pytest_html_results_summary(self, prefix: list[str]) -> None:
        controller = self._config.stash.get(CONTROLLER, None)
        if controller and controller.reports:
            prefix.append(self._drawing.embedded_summary(controller.reports.report))
