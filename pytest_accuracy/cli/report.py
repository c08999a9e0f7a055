"""Merge the report.json files of CI shards into one set of reports, or draw one again."""

from __future__ import annotations

import argparse
from pathlib import Path

from pytest_accuracy.cli import add_output_arguments, finish, show
from pytest_accuracy.messages import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "reports", nargs="+", type=Path, metavar="REPORT", help="a report.json, or its folder"
    )
    add_output_arguments(parser)


def run(options: argparse.Namespace) -> int:
    from pytest_accuracy.report.console import printable
    from pytest_accuracy.report.labels import Labels
    from pytest_accuracy.report.merging import merge
    from pytest_accuracy.report.overview import outcome
    from pytest_accuracy.report.storage import read_report

    report = merge([read_report(path) for path in options.reports])
    if not any(test.verdict != "skip" for test in report.tests) and not report.run.problems:
        report.run.problems.append(say("cli.nothing_compared"))
    show(printable("\n".join([outcome(report, Labels()).text, *report.run.problems])))
    return finish(report, options)
