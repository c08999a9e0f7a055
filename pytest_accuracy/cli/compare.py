"""Compare two files: metrics, training logs, checkpoints, recordings or dumps."""

from __future__ import annotations

import argparse
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from pytest_accuracy.cli import (
    add_column_argument,
    add_output_arguments,
    finish,
    show,
    stated_columns,
)
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say, sentences

# Each module has `recognises(path)` and `compare(a, b, settings)`. Any JSON, YAML or CSV file may
# hold metrics, so every other kind is asked first.
KINDS = {
    "checkpoints": "forward.checkpoints",
    "logs": "finetuning.of_files",
    "msprobe": "forward.dumps",
    "recordings": "of_recordings",
    "metrics": "metrics.of_files",
}


def _reader(kind: str) -> ModuleType:
    return import_module(f"pytest_accuracy.checks.{KINDS[kind]}")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("baseline", type=Path)
    parser.add_argument("target", type=Path)
    parser.add_argument("--kind", choices=KINDS, help="default: told from the files")
    repeatable: dict[str, Any] = {"action": "append", "default": []}
    parser.add_argument(
        "--ignore", metavar="PATTERN", help="metrics or modules to leave out", **repeatable
    )
    parser.add_argument(
        "--mapping", metavar="BASELINE=TARGET", help="pair these module paths", **repeatable
    )
    parser.add_argument(
        "--tolerance", default="auto", help="for tensors: auto, exact, or RTOL,ATOL"
    )
    parser.add_argument("--strict", action="store_true", help="fail a pass that has warnings")
    add_column_argument(parser, "id, task, label, prediction, metric, slice or skip; in a log ")
    parser.add_argument(
        "--until", type=float, metavar="STEP", help="for logs: the last step to judge"
    )
    gate = parser.add_argument_group("metric files")
    gate.add_argument("--margin", metavar="[NAME=]DROP", help="a drop to allow", **repeatable)
    gate.add_argument("--goal", metavar="[NAME=]VALUE", help="a value to reach", **repeatable)
    for way in ("higher", "lower"):
        gate.add_argument(
            f"--{way}-is-better", metavar="NAME", help="where the name does not tell", **repeatable
        )
    add_output_arguments(parser)


def run(options: argparse.Namespace) -> int:
    from pytest_accuracy.engine.qualified import settle_warnings
    from pytest_accuracy.report.console import printable
    from pytest_accuracy.results.report import Report, summarise
    from pytest_accuracy.results.text import describe
    from pytest_accuracy.settings import Settings

    baseline, target = options.baseline, options.target
    for path in (baseline, target):
        if not path.exists():
            raise CannotCheck(say("cli.no_such_path", path=path))
    if baseline.samefile(target):
        raise CannotCheck(say("cli.same_path", baseline=baseline))
    columns = stated_columns(options)
    kind = options.kind or _kind_of(baseline, target, columns)
    settings = Settings(
        ignore=options.ignore,
        mapping=_mapping(options.mapping),
        tolerance=_tolerance(options.tolerance),
    )
    own = _gate(options, kind)
    for name, flag, value, kinds in (
        ("columns", "--column", columns, ("logs", "metrics")),
        ("until", "--until", options.until, ("logs",)),
    ):
        if value is not None and kind not in kinds:
            raise CannotCheck(say("cli.not_for_this_kind", flag=flag, kind=kind))
        own |= {} if value is None else {name: value}
    check = _reader(kind).compare(baseline, target, settings, **own)
    settle_warnings(check, options.strict)
    show(printable(f"{check.verdict.upper()} {describe(check)}"))
    for note in check.notes:
        kind = "results.warning" if note in check.warnings else "results.note"
        show(printable("  " + say(kind, note=note)))
    name = say("cli.against", baseline=baseline, target=target)
    return finish(Report(tests=[summarise(name, [check])]), options)


def _kind_of(baseline: Path, target: Path, columns: dict[str, str] | None) -> str:
    from pytest_accuracy.checks.metrics.stored.document import is_summary

    # A row of results often names its epoch, and read as a log only its loss would be judged.
    if is_summary(baseline) and is_summary(target):
        return "metrics"

    def recognises(kind: str, path: Path) -> bool:
        stated = [columns] if columns and kind == "logs" else []
        return bool(_reader(kind).recognises(path, *stated))

    before, after = (
        next((kind for kind in KINDS if recognises(kind, path)), None)
        for path in (baseline, target)
    )
    if before is None or after is None:
        path = target if before else baseline
        unknown = say("cli.unknown_kind", path=path, kinds=", ".join(KINDS))
        raise CannotCheck(sentences(_why_no_log(path), unknown))
    if before != after:
        two = say("cli.two_kinds", baseline=baseline, before=before, target=target, after=after)
        other = {("logs", "metrics"): target, ("metrics", "logs"): baseline}.get((before, after))
        raise CannotCheck(sentences(_why_no_log(other) if other else None, two))
    return before


def _why_no_log(path: Path) -> str | None:
    """Any text may be a log, so that reader knows best what is wrong."""
    from pytest_accuracy.checks.finetuning.logs.files import read_log

    try:
        read_log(path)
    except CannotCheck as error:
        return str(error)
    return None


def _mapping(entries: list[str]) -> dict[str, str]:
    if wrong := [entry for entry in entries if entry.count("=") != 1]:
        raise CannotCheck(say("cli.bad_mapping", entry=wrong[0]))
    return dict(entry.split("=") for entry in entries)


def _tolerance(text: str) -> Any:
    from pytest_accuracy.settings import Tolerance

    if text in ("auto", "exact"):
        return text
    try:
        rtol, atol = map(float, text.split(","))
        return Tolerance(rtol=rtol, atol=atol)
    except ValueError:
        raise CannotCheck(say("cli.bad_tolerance", text=text)) from None


def _gate(options: argparse.Namespace, kind: str) -> dict[str, Any]:
    from pytest_accuracy.checks.metrics.gate import Gate

    directions = dict.fromkeys(options.higher_is_better, True)
    directions |= dict.fromkeys(options.lower_is_better, False)
    margin, goal = _limits("--margin", options.margin), _limits("--goal", options.goal)
    if not (margin or goal or directions):
        return {}
    if kind != "metrics":
        raise CannotCheck(say("cli.only_for_metrics", kind=kind))
    return {"gate": Gate(margin=margin, goal=goal, higher_is_better=directions)}


def _limits(flag: str, entries: list[str]) -> dict[str, float]:
    """The entry without a name comes last, so that it serves only the metrics left over."""
    limits = {}
    for entry in sorted(entries, key=lambda entry: "=" not in entry):
        name, _, value = entry.rpartition("=")
        try:
            limits[name or "*"] = float(value)
        except ValueError:
            raise CannotCheck(say("cli.bad_number", flag=flag, entry=entry)) from None
    return limits
