"""What a run of the operator catalogue leaves: a page of differences, and its gaps as data."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import yaml

from pytest_accuracy.messages import say
from pytest_accuracy.results.check import Environment
from pytest_accuracy.results.operators import Cell, Gap, OperatorParity
from pytest_accuracy.results.text import figure
from pytest_accuracy.settings import Side

TOPICS = {
    say("report.arguments_title"): say("report.arguments_text"),
    say("report.plain_title"): say("report.plain_text"),
    say("report.edges_title"): say("report.edges_text"),
    say("report.special_title"): say("report.special_text"),
    say("report.dtypes_title"): say("report.dtypes_text"),
}


def tally(cells: Iterable[Cell]) -> str:
    counts = Counter(cell.status for cell in cells)
    agree, known, differ, skipped = (counts[s] for s in ("pass", "known_gap", "fail", "skip"))
    return say("report.tally", agree=agree, known=known, differ=differ, skipped=skipped)


def _identity(checks: Sequence[OperatorParity], side: Side) -> tuple[str, str, str]:
    """Framework, version and kind of device."""
    found: Environment = next(filter(None, (getattr(check, side) for check in checks)))
    framework, _, device = found.runtime.partition(":")
    return framework, found.versions[framework], (device or found.devices[0]).partition(":")[0]


def known_gaps(checks: Sequence[OperatorParity]) -> str:
    sizes: dict[str, dict[str, float]] = defaultdict(dict)
    crashes: dict[str, list[str]] = defaultdict(list)
    for cell in (cell for check in checks for cell in check.cells):
        test = f"{cell.operator}-{cell.form}-{cell.dtype}"
        if cell.vanished:
            sizes[test] = {}  # To replace the shipped record, even if no gap is left.
        for gap in cell.gaps:
            if gap.kind == "crashes":
                crashes[test].append(gap.inputs)
            else:
                sizes[test][gap.label] = max(float(f"{gap.size:.2g}"), 1e-300)
    names = ("framework", "version", "device")
    record = {
        **dict(zip(names, _identity(checks, "target"), strict=True)),
        "baseline": " ".join(_identity(checks, "baseline")),
        "crashes": dict(sorted(crashes.items())),
        "sizes": dict(sorted(sizes.items())),
    }
    return yaml.safe_dump({"gaps": [record]}, sort_keys=False, default_flow_style=None, width=98)


def page(checks: Sequence[OperatorParity]) -> str:
    cells = [cell for check in checks for cell in check.cells]
    framework, version, device = _identity(checks, "target")
    parts = [
        say(
            "report.introduction",
            target=f"{framework} {version}",
            baseline=" ".join(_identity(checks, "baseline")[:2]),
            device=device,
            operators=len({cell.operator for cell in cells}),
            cases=sum(cell.cases for cell in cells),
            agree=sum(cell.status == "pass" for cell in cells),
            differ=sum(bool(cell.gaps) for cell in cells),
            skipped=sum(cell.status == "skip" for cell in cells),
        )
    ]
    rows = _rows(cell for cell in cells if cell.gaps)
    for topic, lead in TOPICS.items():
        headers = ("Operator", say("report.differs_in"), "Size", "Example", "Fix")
        parts += _section(topic, lead, headers, rows[topic])
    empty = {
        _code(cell.calls[1]): [_code(cell.calls[1]), _text(gap.example)]
        for cell in reversed(cells)
        for gap in cell.gaps
        if gap.inputs == "empty"
    }
    lead = say("report.empty_text")
    parts += _section(
        say("report.empty_title"), lead, ("Operator", "Example"), sorted(empty.values())
    )
    lead = say("report.missing_text")
    parts += _section(say("report.missing_title"), lead, ("Missing", "Operators"), _missing(cells))
    return "\n".join(parts)


def _rows(cells: Iterable[Cell]) -> dict[str, list[list[str]]]:
    """One row for each fix of each operator, or for each kind of gap that has none."""
    groups: dict[tuple[str, bool, str], list[tuple[Cell, Gap]]] = defaultdict(list)
    for cell in cells:
        for gap in (gap for gap in cell.gaps if gap.inputs != "empty"):
            fix = "precision" if (gap.fix or "").startswith("Compute it in") else gap.fix
            key = fix or ("edge" if gap.inputs in ("nan", "inf") else gap.part)
            groups[cell.operator, cell.form == "unaligned", key].append((cell, gap))
    rows: dict[str, list[list[str]]] = defaultdict(list)
    for _, hits in sorted(groups.items(), key=lambda group: group[0][0].lower()):
        cell, gap = min(hits, key=lambda hit: (list(TOPICS).index(_topic(*hit)), -hit[1].size))
        calls = dict.fromkeys(each.calls[1] for each, _ in hits)
        against = (
            say("report.against", code=_code(cell.calls[0])) if cell.form == "unaligned" else ""
        )
        parts, inputs, dtypes = (
            ", ".join(dict.fromkeys(column))
            for column in zip(*((g.part, g.inputs, c.dtype) for c, g in hits), strict=True)
        )
        fixes = dict.fromkeys(each.fix for _, each in [(cell, gap), *hits] if each.fix)
        rows[_topic(cell, gap)].append(
            [
                ", ".join(map(_code, calls)) + against,
                say("report.gap_on_inputs", parts=parts, inputs=inputs, dtypes=dtypes),
                figure(gap.size) if gap.kind in ("values", "nan_inf") else gap.kind,
                _text(gap.example),
                next(iter(fixes), "-").replace("|", r"\|"),
            ]
        )
    return rows


def _topic(cell: Cell, gap: Gap) -> str:
    topics = list(TOPICS)
    if cell.form == "unaligned":
        return topics[0]
    if cell.dtype in ("float16", "bfloat16", "float64"):
        return topics[4]
    return topics[1 if gap.inputs == "ordinary" else 3 if gap.inputs in ("nan", "inf") else 2]


def _missing(cells: Sequence[Cell]) -> list[list[str]]:
    by_form: dict[tuple[str, str], list[Cell]] = defaultdict(list)
    for cell in cells:
        by_form[cell.operator, cell.form].append(cell)
    names: dict[str, list[str]] = defaultdict(list)
    for (operator, form), own in sorted(by_form.items()):
        skipped = [cell.dtype for cell in own if cell.status == "skip"]
        if skipped:
            is_all = len(skipped) == len(own)
            dtypes = say("report.every_dtype") if is_all else ", ".join(sorted(skipped))
            names[say("report.form_in", form=form, dtypes=dtypes)].append(operator)
        if any(cell.reason and cell.status != "skip" for cell in own):
            names[say("report.form_gradient", form=form)].append(operator)
    return [[what, ", ".join(map(_code, each))] for what, each in sorted(names.items())]


def _section(
    title: str, lead: str, headers: Sequence[str], rows: Sequence[Sequence[str]]
) -> list[str]:
    table = "".join(f"| {' | '.join(row)} |\n" for row in (headers, ["---"] * len(headers), *rows))
    return [f"## {title}\n\n{lead}\n\n{table}"] if rows else []


def _code(text: str) -> str:
    return "`" + " ".join(text.split()).replace("`", "'").replace("|", r"\|") + "`"


def _text(text: str) -> str:
    # A bracket matters only where it would make a link.
    return re.sub(r"[\\|<*`&]|\](?=\()", r"\\\g<0>", " ".join(text.split()))
