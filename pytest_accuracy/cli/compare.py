"""Compare two files: metrics, training logs, checkpoints, recordings or dumps."""

from __future__ import annotations

import argparse
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from pytest_accuracy.cli import add_output_arguments, finish, show
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say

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
    kind = options.kind or _kind_of(baseline, target)
    settings = Settings(
        ignore=options.ignore,
        mapping=_mapping(options.mapping),
        tolerance=_tolerance(options.tolerance),
    )
    check = _reader(kind).compare(baseline, target, settings, **_gate(options, kind))
    settle_warnings(check, options.strict)
    show(printable(f"{check.verdict.upper()} {describe(check)}"))
    for note in check.notes:
        kind = "results.warning" if note in check.warnings else "results.note"
        show(printable("  " + say(kind, note=note)))
    name = say("cli.against", baseline=baseline, target=target)
    return finish(Report(tests=[summarise(name, [check])]), options)


def _kind_of(baseline: Path, target: Path) -> str:
    from pytest_accuracy.checks.metrics.stored.files import is_one_row

    # A row of results often names its epoch, and read as a log only its loss would be judged.
    if is_one_row(baseline) and is_one_row(target):
        return "metrics"
    before, after = (
        next((kind for kind in KINDS if _reader(kind).recognises(path)), None)
        for path in (baseline, target)
    )
    if before is None or after is None:
        raise CannotCheck(
            say("cli.unknown_kind", path=target if before else baseline, kinds=", ".join(KINDS))
        )
    if before != after:
        raise CannotCheck(
            say("cli.two_kinds", baseline=baseline, before=before, target=target, after=after)
        )
    return before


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
