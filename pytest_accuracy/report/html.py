"""Draws the panels as HTML: a whole page, or the pieces that go into pytest-html's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from textwrap import dedent
from typing import Any

import jinja2

from pytest_accuracy.messages.translations import translated
from pytest_accuracy.report import blocks as b
from pytest_accuracy.report import findings, geometry, overview, panels
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.report.storage import attachments
from pytest_accuracy.results.check import Check
from pytest_accuracy.results.report import Report, TestResult
from pytest_accuracy.results.text import name_modules

TEMPLATES = Path(__file__).with_name("templates")
ROWS_FOR_PASSING_CHECKS = 8000
"""Keeps a long, green run's page small. A check that failed always has its whole tree."""


class Drawing:
    """One page's worth of panels."""

    def __init__(self, lang: str) -> None:
        self._t = Labels(lang)
        self._rows_left = ROWS_FOR_PASSING_CHECKS

    def page(self, report: Report) -> str:
        return self._render("page.html", report=report)

    def page_around_tests(self, report: Report) -> tuple[str, str]:
        """The page before and after the place where more tests can go."""
        head, _, tail = self.page(report).partition("<!-- end of tests -->")
        return head, tail

    def test(self, test: TestResult) -> str:
        macros: Any = _environment(self._t.lang).get_template("test.html").module
        with translated(test, self._t.lang) as test:
            return str(macros.card(test, self._sections_of, test.verdict == "fail"))

    def embedded_summary(self, report: Report) -> str:
        """It carries the style and the script that the embedded tests need."""
        return self._render("embedded.html", report=report, test=None)

    def embedded_test(self, test: TestResult) -> str:
        return self._render("embedded.html", report=None, test=test)

    def _render(self, name: str, **values: Any) -> str:
        template = _environment(self._t.lang).get_template(name)
        with translated(values, self._t.lang) as values:
            return template.render(sections_of=self._sections_of, **values)

    def _sections_of(self, check: Check) -> list[b.Section]:
        sections = panels.of_check(check, self._t)
        if check.verdict == "pass" and (rows := sum(map(_rows_in, sections))):
            if rows > self._rows_left:
                note = self._t("Left out to keep this page small. report.json has every layer.")
                sections = [b.Section(self._t("Module tree"), [b.Text(note)])]
            else:
                self._rows_left -= rows
        return [*sections, *findings.footnotes(check, self._t)]


def _rows_in(block: b.Block) -> int:
    if isinstance(block, b.Section):
        return sum(map(_rows_in, block.blocks))
    return len(block.branches) if isinstance(block, b.Tree) else 0


def _nest(branches: Sequence[b.Branch]) -> Iterator[tuple[b.Branch, bool, bool, int]]:
    """Each row, whether it has children, whether it starts open, and how many levels it ends."""
    opened: set[int] = set()
    ancestors: list[int] = []
    for position, branch in enumerate(branches):
        del ancestors[branch.depth :]
        if branch.is_wanted:
            opened.update(ancestors)
        ancestors.append(position)
    depths = (branch.depth for branch in branches[1:])
    for position, (branch, after) in enumerate(zip(branches, [*depths, 0], strict=False)):
        is_open = position in opened or branch.depth == 0
        yield branch, after > branch.depth, is_open, max(branch.depth - after, 0)


@cache
def _environment(lang: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        t=Labels(lang),
        findings=findings,
        geometry=geometry,
        overview=overview,
        panels=panels,
        name_modules=name_modules,
        dedent=dedent,
        attachments=attachments,
        replace=replace,
        nest=_nest,
        asset=lambda name: (TEMPLATES / name).read_text(encoding="utf-8"),
    )
    environment.filters.update(
        show=b.show,
        split_at_code=b.QUOTED.split,
        kind=lambda block: type(block).__name__,
        anchor=lambda nodeid: "test-" + sha256(nodeid.encode()).hexdigest()[:10],
    )
    environment.tests["finite"] = b.is_finite
    return environment
