"""Compare two files: metrics, training logs, checkpoints, recordings or dumps."""

from __future__ import annotations

import argparse
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from pytest_accuracy.cli import add_output_arguments, finish
from pytest_accuracy.errors import CannotCheck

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
    gate = parser.add_argument_group("metric files")
    gate.add_argument("--margin", metavar="[NAME=]DROP", help="a drop to allow", **repeatable)
    gate.add_argument("--goal", metavar="[NAME=]VALUE", help="a value to reach", **repeatable)
    for way in ("higher", "lower"):
        gate.add_argument(
            f"--{way}-is-better", metavar="NAME", help="where the name does not tell", **repeatable
        )
    add_output_arguments(parser)


def run(options: argparse.Namespace) -> int:
    from pytest_accuracy.report.console import printable
    from pytest_accuracy.results.report import Report, summarise
    from pytest_accuracy.results.text import describe
    from pytest_accuracy.settings import Settings

    baseline, target = options.baseline, options.target
    for path in (baseline, target):
        if not path.exists():
            raise CannotCheck(f"{path} does not exist. Check the path.")
    if baseline.samefile(target):
        raise CannotCheck(f"Both sides are {baseline}, so nothing would be compared.")
    kind = options.kind or _kind_of(baseline, target)
    settings = Settings(
        ignore=options.ignore,
        mapping=_mapping(options.mapping),
        tolerance=_tolerance(options.tolerance),
    )
    check = _reader(kind).compare(baseline, target, settings, **_gate(options, kind))
    print(printable(f"{check.verdict.upper()} {describe(check)}"))
    for note in check.notes:
        print(printable(f"  note: {note}"))
    return finish(Report(tests=[summarise(f"{baseline} against {target}", [check])]), options)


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
            f"Cannot tell what {target if before else baseline} holds. Give two files of one of "
            f"these kinds: {', '.join(KINDS)}."
        )
    if before != after:
        raise CannotCheck(
            f"{baseline} looks like the kind {before}, and {target} like {after}. "
            "Give two of one kind, or name it with --kind."
        )
    return before


def _mapping(entries: list[str]) -> dict[str, str]:
    if wrong := [entry for entry in entries if entry.count("=") != 1]:
        raise CannotCheck(f"--mapping {wrong[0]} must be BASELINE=TARGET, as in blocks.*=body.*.")
    return dict(entry.split("=") for entry in entries)


def _tolerance(text: str) -> Any:
    from pytest_accuracy.settings import Tolerance

    if text in ("auto", "exact"):
        return text
    try:
        rtol, atol = map(float, text.split(","))
        return Tolerance(rtol=rtol, atol=atol)
    except ValueError:
        raise CannotCheck(f"--tolerance {text} must be auto, exact, or as in 1e-3,1e-5.") from None


def _gate(options: argparse.Namespace, kind: str) -> dict[str, Any]:
    from pytest_accuracy.checks.metrics.gate import Gate

    directions = dict.fromkeys(options.higher_is_better, True)
    directions |= dict.fromkeys(options.lower_is_better, False)
    margin, goal = _limits("--margin", options.margin), _limits("--goal", options.goal)
    if not (margin or goal or directions):
        return {}
    if kind != "metrics":
        raise CannotCheck(
            f"A margin, a goal or a direction is for metrics, and these files are of the kind "
            f"{kind}. Leave it out, or add --kind metrics."
        )
    return {"gate": Gate(margin=margin, goal=goal, higher_is_better=directions)}


def _limits(flag: str, entries: list[str]) -> dict[str, float]:
    """The entry without a name comes last, so that it serves only the metrics left over."""
    limits = {}
    for entry in sorted(entries, key=lambda entry: "=" not in entry):
        name, _, value = entry.rpartition("=")
        try:
            limits[name or "*"] = float(value)
        except ValueError:
            raise CannotCheck(f"{flag} {entry} must be as in 0.01, or accuracy=0.01.") from None
    return limits
