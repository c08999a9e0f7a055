"""Say why a fine-tuning run misses its goal, from the files that it left behind."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_accuracy.cli import (
    add_column_argument,
    add_output_arguments,
    finish,
    show,
    stated_columns,
)
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say

if TYPE_CHECKING:
    from pytest_accuracy.results.finetuning import Finetuning


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, help="a task folder, a Trainer's output folder or a log")
    parser.add_argument("--version", metavar="V", help="default: the active one in task.yaml")
    parser.add_argument("--metric", metavar="NAME", help="the metric to judge the run by")
    parser.add_argument("--goal", type=float, metavar="VALUE", help="the score to reach")
    parser.add_argument(
        "--fix", action="store_true", help="offer the first advice as a new configuration version"
    )
    parser.add_argument("--yes", action="store_true", help="with --fix: write it without asking")
    add_column_argument(parser)
    add_output_arguments(parser)


def run(options: argparse.Namespace) -> int:
    from pytest_accuracy.checks.context import Context
    from pytest_accuracy.checks.finetuning.check import finetune
    from pytest_accuracy.results.report import Report, summarise
    from pytest_accuracy.results.text import describe
    from pytest_accuracy.settings import Settings

    if options.yes and not options.fix:
        raise CannotCheck(say("cli.yes_without_fix"))
    path = options.path
    result = finetune(
        Context(Settings()),
        path,
        version=options.version,
        metric=options.metric,
        goal=options.goal,
        columns=stated_columns(options),
    )
    _show(describe(result))
    if options.fix:
        _offer(path.parent if path.name == "task.yaml" else path, result, options.yes)
    name = f"{path.as_posix()}::{result.version}" if result.version else path.as_posix()
    return finish(Report(tests=[summarise(name, [result])]), options)


def _offer(folder: Path, result: Finetuning, consented: bool) -> None:
    from pytest_accuracy.checks.finetuning.advice.next_version import (
        NothingToOffer,
        propose,
        write_version,
    )

    try:
        proposal, files = propose(folder, result)
    except NothingToOffer as reason:
        _show(say("cli.nothing_written", reason=reason))
        return
    result.next_version = proposal
    basis = result.advice[0].gain_basis.en
    _show(say("cli.expected_gain", summary=proposal.summary.en, basis=basis))
    if not (consented or _agrees(say("cli.ask_to_write", version=proposal.version))):
        _show(say("cli.add_yes"))
        return
    home = write_version(folder, proposal.version, files)
    proposal.written = True
    _show(say("cli.script_must_read", change=", ".join(result.advice[0].change)))
    _show(say("cli.version_written", home=home, old=result.version, new=proposal.version))


def _agrees(question: str) -> bool:
    try:
        return sys.stdin.isatty() and input(question).strip().lower() in ("y", "yes")
    except EOFError:
        return False


def _show(text: str) -> None:
    """Labels come from the user's files, and must not reach the terminal as control codes."""
    plain = "".join(c if c.isprintable() or c == "\n" else " " for c in text)
    show(plain)
