"""The `pytest-accuracy` command. Each module here is one subcommand, of the same name.

Its docstring is the help, `add_arguments(parser)` declares its arguments, and `run(options)`
returns the exit code. All are imported for `--help`, so `run` imports what is heavy.
"""

from __future__ import annotations

import argparse
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.messages.wording import LANGUAGES

if TYPE_CHECKING:
    from pytest_accuracy.results.report import Report

PROGRAM = "pytest-accuracy"
PASSED, FAILED, UNUSABLE, INTERRUPTED = 0, 1, 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = argparse.ArgumentParser(prog=PROGRAM, description="Accuracy checks on files.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(__path__):
        module = import_module(f"{__name__}.{found.name}")
        command = commands.add_parser(found.name, help=module.__doc__, description=module.__doc__)
        command.set_defaults(run=module.run, command_line=[PROGRAM, *arguments])
        module.add_arguments(command)
    try:
        options = parser.parse_args(arguments)
    finally:
        show("", end="")  # Flushes the text of --help.
    if isinstance(sys.stdout, io.TextIOWrapper):  # Chinese labels on an ASCII terminal.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return int(options.run(options))
    except CannotCheck as error:
        _print_error(str(error))
        _supersede_reports(options)
        return UNUSABLE
    except KeyboardInterrupt:
        _print_error(say("cli.interrupted"))
        _supersede_reports(options)
        return INTERRUPTED


def show(text: str, end: str = "\n", file: TextIO | None = None) -> None:
    """Prints. If the reader has gone, as `head` does, the command still runs to its exit code."""
    file = file or sys.stdout
    try:
        print(text, end=end, file=file, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), file.fileno())


def _print_error(message: str) -> None:
    from pytest_accuracy.report.console import printable

    show(f"{PROGRAM}: {printable(message)}", file=sys.stderr)


def _supersede_reports(options: argparse.Namespace) -> None:
    """Marks older reports as outdated, unless they are the very input of the command."""
    from pytest_accuracy.report import supersede

    if "out" not in options:
        return
    inputs = {path.resolve() for path in getattr(options, "reports", ())}
    if inputs.isdisjoint({options.out.resolve(), (options.out / "report.json").resolve()}):
        with suppress(CannotCheck):  # The command has failed already, and has said so.
            supersede(options.out, options.command_line)


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("out"), metavar="DIR", help="default: %(default)s"
    )
    parser.add_argument("--lang", choices=LANGUAGES, default="en", help="the reports' language")


def add_column_argument(parser: argparse.ArgumentParser, other_roles: str = "") -> None:
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="NAME=ROLE",
        help=f"what a column holds: {other_roles}step, epoch, loss, eval_loss or skip",
    )


def stated_columns(options: argparse.Namespace) -> dict[str, str] | None:
    if wrong := [entry for entry in options.column if "=" not in entry]:
        raise CannotCheck(say("cli.bad_column", entry=wrong[0]))
    return dict(entry.rsplit("=", 1) for entry in options.column) or None


def finish(report: Report, options: argparse.Namespace) -> int:
    """Writes the reports of a command, prints their path, and returns its exit code."""
    from pytest_accuracy.report import start_run, write_reports

    run = start_run(options.command_line)
    run.status, run.problems = report.run.status, report.run.problems
    report.run = run
    show(say("plugin.report_path", path=write_reports(report, options.out, options.lang)))
    return FAILED if report.blocks else PASSED
