"""Runs the operator catalogue, or each operator that a model calls."""

from __future__ import annotations

import shlex
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from pytest_accuracy.plugin.options import OUT, repeated_options, shown

if TYPE_CHECKING:
    from pytest_accuracy.checks.context import Context
    from pytest_accuracy.results.operators import OperatorParity
    from pytest_accuracy.results.report import Report

TESTS = Path(__file__).with_name("catalogue_tests.py")
CATALOGUE = "catalogue"
FAILURES = pytest.StashKey[list[BaseException]]()
DIFFERENCES, KNOWN_GAPS = "operators/differences.md", "operators/known-gaps.yaml"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("accuracy")
    group.addoption(
        "--accuracy-catalogue",
        action="store_true",
        help="Run the catalogue of operators; other tests only if their paths are given.",
    )
    text = "A YAML file with catalogue entries or known gaps of your own."
    group.addoption("--accuracy-operators", metavar="FILE", action="append", default=[], help=text)
    parser.addini("accuracy_operators", text, type="paths")
    group.addoption(
        "--accuracy-each-operator",
        action="store_true",
        help="In each compare, also test every distinct operator call that the target makes.",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("accuracy_catalogue"):
        if config.args_source != pytest.Config.ArgsSource.ARGS:
            config.args = []
    elif config.getoption("accuracy_operators"):
        raise pytest.UsageError(
            "--accuracy-operators adds to the catalogue. Give --accuracy-catalogue too."
        )


def own_files(config: pytest.Config) -> list[Path]:
    return [*config.getini("accuracy_operators"), *_given(config)]


def _given(config: pytest.Config) -> list[Path]:
    names = config.getoption("accuracy_operators")
    return [config.invocation_params.dir / Path(name).expanduser() for name in names]


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(
    session: pytest.Session, items: list[pytest.Item]
) -> Generator[None]:
    """Adds the catalogue's tests before any are deselected, so that -k applies to them."""
    if session.config.getoption("accuracy_catalogue"):
        items += session.genitems(pytest.Module.from_parent(session, path=TESTS, nodeid=CATALOGUE))
    return (yield)


def pytest_accuracy_context(item: pytest.Item, context: Context) -> None:
    def check_each(context: Context, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        from pytest_accuracy.checks.accuracy import AccuracyError
        from pytest_accuracy.checks.operators.check import each_operator

        context.report(result := each_operator(context, args, kwargs))
        if result.verdict != "pass":  # Raised later, so that the comparison itself still runs.
            item.stash.setdefault(FAILURES, []).append(AccuracyError(result))

    if item.config.getoption("accuracy_each_operator"):
        context.before_compare = check_each


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    __tracebackhide__ = True
    try:
        yield
    except pytest.skip.Exception:
        if not item.stash.get(FAILURES, []):  # A later skip must not hide a failure.
            raise
    for failure in item.stash.get(FAILURES, []):
        raise failure


def _checks(report: Report) -> list[OperatorParity]:
    from pytest_accuracy.results.operators import OperatorParity

    return [c for test in report.tests for c in test.checks if isinstance(c, OperatorParity)]


def _correct_commands(report: Report, config: pytest.Config) -> None:
    """The catalogue's tests have no file of the user's, so their command selects them by -k."""
    files = [f"--accuracy-operators={shown(path, config.rootpath)}" for path in _given(config)]
    for test in report.tests:
        file, _, name = test.nodeid.partition("::")
        if file == CATALOGUE:
            flags = ["--accuracy-catalogue", *files, *repeated_options(config)]
            test.command = shlex.join(["pytest", *flags, *(["-k", name] if name else [])])
        elif config.getoption("accuracy_each_operator"):
            test.command = f"{test.command} --accuracy-each-operator"


def pytest_accuracy_finished(session: pytest.Session, report: Report) -> None:
    from pytest_accuracy.messages import say
    from pytest_accuracy.report import operator_differences

    _correct_commands(report, session.config)
    checks = _checks(report)
    measured = [check for check in checks if check.from_catalogue]
    if any(check.target for check in measured):
        report.files[DIFFERENCES] = operator_differences.page(measured)
        report.files[KNOWN_GAPS] = operator_differences.known_gaps(measured)
    for flag in ("catalogue", "each-operator"):
        asked = session.config.getoption(f"--accuracy-{flag}") and report.run.status == "complete"
        if asked and not any(check.verdict in ("pass", "fail") for check in checks):
            report.run.problems.append(say("plugin.no_operator_compared", flag=flag))


def pytest_accuracy_summary(terminal: pytest.TerminalReporter, report: Report) -> None:
    from pytest_accuracy.messages import say
    from pytest_accuracy.report.operator_differences import tally

    cells = [cell for check in _checks(report) for cell in check.cells]
    if cells:
        terminal.line(say("plugin.operator_tally", tally=tally(cells)))
    vanished = [f"{c.operator}-{c.form}-{c.dtype} {label}" for c in cells for label in c.vanished]
    for line in vanished[:10]:
        terminal.line(say("plugin.gap_vanished", gap=line), yellow=True)
    if vanished[10:]:
        terminal.line(say("plugin.more_gaps", number=len(vanished) - 10), yellow=True)
    if DIFFERENCES in report.files:
        terminal.line(say("plugin.differences", path=terminal.config.stash[OUT] / DIFFERENCES))
