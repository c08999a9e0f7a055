"""report.md: the same panels as the page, for a terminal, a pull request or a model to read."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from pytest_accuracy.messages.translations import translated
from pytest_accuracy.report import blocks as b
from pytest_accuracy.report import findings, overview, panels
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.results.causes import RootCause
from pytest_accuracy.results.report import Report, TestResult
from pytest_accuracy.results.text import name_modules

SIGNS = {"good": "✓", "bad": "✕", "warn": "!", "neutral": "○"}
MOST_ROWS, MOST_NAMED = 200, 5
# Only what could become markup is escaped, since the file is read unrendered too.
MARKUP = re.compile(r"[\\`|~$]|(?<! )\*|\*(?! )|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(\[:]|^[#>+=-]")


def render(report: Report, t: Labels, artifacts: Iterable[str]) -> str:
    with translated(report, t.lang) as report:
        own = panels.own_document(report, t)
        return to_markdown(own or [_document(report, t, artifacts)], t)


def render_brief(report: Report, t: Labels) -> str:
    """The overview alone, for a CI job's summary."""
    with translated(report, t.lang) as report:
        return to_markdown([b.Section(t("Accuracy report"), _overview(report, t))], t, level=2)


def around_tests(report: Report, t: Labels) -> tuple[str, str]:
    """What comes before and after the tests, where `render_test` draws them one by one."""
    with translated(report, t.lang) as report:
        head = to_markdown([b.Section(t("Accuracy report"), _overview(report, t))], t)
        return head, "\n" + to_markdown([findings.runs(report, t)], t, level=2)


def render_test(test: TestResult, t: Labels) -> str:
    with translated(test, t.lang) as test:
        return "\n" + to_markdown([b.Section(test.nodeid, _test(test, t))], t, level=2)


def _document(report: Report, t: Labels, artifacts: Iterable[str]) -> b.Section:
    tests = [test for test in overview.worst_first(report.tests) if test.verdict != "skip"]
    return b.Section(
        t("Accuracy report"),
        [
            *_overview(report, t),
            *(b.Section(test.nodeid, _test(test, t)) for test in tests),
            b.Section(t("Artifacts"), [b.Table([t("File")], [[b.Name(a)] for a in artifacts])]),
            findings.runs(report, t),
        ],
    )


def _overview(report: Report, t: Labels) -> list[b.Block]:
    outcome = overview.outcome(report, t)
    blocks: list[b.Block] = [b.Text(f"{SIGNS[outcome.tone]} {outcome.text}")]
    blocks += map(b.Text, report.run.problems)
    rows: list[list[b.Cell]] = [
        [
            overview.badge(test.verdict, t),
            b.Name(test.nodeid),
            f"({t('expected')}) {test.headline}" if test.expected else test.headline,
            b.Name(overview.place(test.first_divergence, t)),
        ]
        for test in overview.worst_first(report.tests)
    ]
    blocks.append(b.Table([t("Verdict"), t("Test"), t("Result"), t("First divergence")], rows))
    rows = [
        [
            rank,
            overview.badge(group.cause.standing, t),
            group.cause.summary,
            b.Name(", ".join(group.sources[:3])),
            group.cause.fix.hint if group.cause.fix else None,
            group.error or None,
            len(group.nodeids),
            b.Name(
                ", ".join(group.nodeids[:MOST_NAMED]) + ", …" * bool(group.nodeids[MOST_NAMED:])
            ),
        ]
        for rank, group in enumerate(overview.shared_causes(report.tests), 1)
    ]
    if rows:
        headers = ["", t("Status"), t("Cause"), t("Source"), t("Fix"), t("Error"), t("Tests"), ""]
        ranked: list[b.Block] = [b.Text(overview.ranking(t)), b.Table(headers, rows)]
        blocks.append(b.Section(t("Causes across tests"), ranked))
    return [*blocks, *panels.of_run(report, t)]


def _test(test: TestResult, t: Labels) -> list[b.Block]:
    facts: dict[str, b.Cell] = {t("Verdict"): overview.badge(test.verdict, t)}
    if baseline := next((check.baseline for check in test.checks if check.baseline), None):
        facts[t("Baseline")] = b.Name(f"{baseline.runtime} {baseline.model}".strip())
    if test.first_divergence:
        facts[t("First divergence")] = b.Name(overview.place(test.first_divergence, t))
        facts[t("Divergence stage")] = t(test.first_divergence.stage)
    if test.command:
        facts[t("Run it again")] = b.Name(test.command)
    blocks: list[b.Block] = [b.Text(test.headline), b.Facts(facts)]
    blocks += [
        *findings.problem(test, t),
        *findings.diagnosis_stopped(test, t),
        *findings.warnings(test, t),
        *findings.symptoms(test, t),
    ]
    if test.root_causes:
        blocks.append(b.Section(t("Root causes"), [_cause(c, t) for c in test.root_causes]))
    blocks += findings.next_actions(test, t)
    checks = [
        b.Section(
            f"{t(check.kind)}: {t(check.verdict)}",
            [b.Text(check.headline), *panels.of_check(check, t), *findings.footnotes(check, t)],
        )
        for check in test.checks
    ]
    return [*blocks, b.Section(t("Checks performed"), checks)]


def _cause(cause: RootCause, t: Labels) -> b.Section:
    places = {
        t("Layers"): name_modules(cause.modules),
        t("Source"): cause.source,
        t("The baseline's line"): cause.baseline_source,
        t("Repro script"): cause.repro,
    }
    facts: dict[str, b.Cell] = {label: b.Name(text) for label, text in places.items() if text}
    if cause.fix:
        facts[t("Fix")] = cause.fix.hint
    blocks: list[b.Block] = [b.Text(cause.summary), b.Facts(facts)]
    if both := cause.computation:
        sides = {t("Baseline"): both.baseline, t("Target"): both.target}
        blocks.append(b.Facts({side: b.Name(text) for side, text in sides.items()}))
    if excerpt := cause.excerpt:
        lines = (
            f"{'>' if number == excerpt.line else ' '} {number:4}  {line}"
            for number, line in enumerate(excerpt.lines, excerpt.first_line)
        )
        blocks.append(b.Code("\n".join(lines)))
    values = [[b.Name(v.name), b.Name(v.baseline), b.Name(v.target)] for v in cause.values]
    blocks += [b.Table(["", t("Baseline"), t("Target")], values), *findings.evidence(cause, {}, t)]
    return b.Section(f"{cause.rank}. {t(cause.standing)}, {t(cause.domain)}", blocks)


def to_markdown(blocks: Sequence[b.Block], t: Labels, level: int = 1) -> str:
    return "\n\n".join(_paragraphs(blocks, t, level)) + "\n"


def _paragraphs(blocks: Sequence[b.Block], t: Labels, level: int) -> list[str]:
    return [text for block in blocks for text in _draw(block, t, level) if text]


def _draw(block: b.Block, t: Labels, level: int) -> Iterator[str]:
    match block:
        case b.Section() if block.in_markdown:
            if body := _paragraphs(block.blocks, t, level + 1):
                yield from [f"{'#' * min(level, 6)} {_escape(block.title)}", *body]
        case b.Columns():
            yield from _paragraphs(block.blocks, t, level)
        case b.Text():
            yield _escape(block.text)
        case b.Bullets():
            numbered = enumerate(map(_escape, block.items), 1)
            yield "\n".join(f"{f'{n}.' if block.numbered else '-'} {item}" for n, item in numbered)
        case b.Facts():
            yield "\n".join(f"- **{_escape(k)}**: {_cell(v)}" for k, v in block.values.items())
        case b.Code():
            fence = _fence(block.text, 3)
            yield f"{fence}{'diff' if block.is_diff else 'text'}\n{block.text.rstrip()}\n{fence}"
        case _ if (table := _as_table(block, t)) and table.rows:
            yield table.title and f"**{_escape(table.title)}**"
            yield _table(table)
            if (rest := len(table.rows) - MOST_ROWS) > 0:
                yield t("{n} more", n=rest)


def _as_table(block: b.Block, t: Labels) -> b.Table | None:
    """A chart's figures, where they read well as a table."""
    match block:
        case b.Table():
            return block
        case b.TextPair():
            headers = block.headers or (t("Baseline"), t("Target"))
            return b.Table(headers, [[b.Name(block.baseline), b.Name(block.target)]], block.title)
        case b.Bars():
            rows = list(zip(block.labels, *block.series.values(), strict=True))
            return b.Table(["", *block.series], rows, block.title)
        case b.Intervals():
            ends = [(row.label, row.value, row.low, row.high) for row in block.rows]
            return b.Table(["", t("Estimate"), t("From"), t("To")], ends, block.title)
        case b.HeatMap(show_values=True):
            cells = [(name, *row) for name, row in zip(block.rows, block.cells, strict=False)]
            corner = " / ".join(filter(None, [block.row_label, block.column_label]))
            return b.Table([corner, *block.columns], cells, block.title)
    return None


def _table(table: b.Table) -> str:
    rows = [table.headers, *table.rows[:MOST_ROWS]]
    lines = ["| " + " | ".join(_cell(cell, "\\|") for cell in row) + " |" for row in rows]
    return "\n".join([lines[0], "|" + "---|" * len(table.headers), *lines[1:]])


def _cell(cell: b.Cell, pipe: str = "|") -> str:
    if isinstance(cell, b.Badge):
        return f"{SIGNS[cell.tone]} {_escape(cell.text)}"
    if isinstance(cell, b.Name) and (text := " ".join(cell.text.split()).replace("|", pipe)):
        fence = _fence(text, 1)
        return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
    return _escape(cell) if isinstance(cell, str) else b.show(cell).strip()


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def _escape(text: str) -> str:
    parts = b.CODE_SPAN.split(" ".join(text.split()))
    return "".join(f"`{part}`" if at % 2 else _escape_prose(part) for at, part in enumerate(parts))


def _escape_prose(text: str) -> str:
    text = MARKUP.sub(r"\\\g<0>", text)
    return re.sub(r"<(?![\s=\d])", "&lt;", re.sub(r"&(?=#?\w+;)", "&amp;", text))
