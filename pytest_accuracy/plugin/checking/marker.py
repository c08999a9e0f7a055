"""The marker and the fixture, in the process that runs the tests."""

from __future__ import annotations

import ast
import re
from collections.abc import Generator
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

import pytest

from pytest_accuracy.plugin.options import borrows_kernels

if TYPE_CHECKING:
    from pytest_accuracy.checks.accuracy import Accuracy
    from pytest_accuracy.plugin.checking.checked_test import CheckedTest

CHECKED = pytest.StashKey["CheckedTest"]()
LONE_ARGUMENT = rb"mark\.accuracy\(\s*[\w.]+[\s,]*\)"
KEYWORDS_ONLY = (
    "The accuracy marker takes keywords only: "
    "write @pytest.mark.accuracy(baseline=..., target=...)."
)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "accuracy(baseline, target, weights, dtype, tolerance, mapping, ignore, accept, padding, "
        "stateful, layers, cases, rules): the two models that the accuracy fixture compares, and "
        "how. Keywords only.",
    )


@pytest.fixture
def accuracy(request: pytest.FixtureRequest) -> Accuracy:
    """Compares a target model with its baseline: `accuracy.compare(inputs)`, and other checks."""
    return _checked(request.node).accuracy(request)


def _checked(item: pytest.Item) -> CheckedTest:
    from pytest_accuracy.plugin.checking.checked_test import CheckedTest

    if CHECKED not in item.stash:
        item.stash[CHECKED] = CheckedTest(item)
    return item.stash[CHECKED]


def _uses_accuracy(item: pytest.Item) -> bool:
    if item.get_closest_marker("accuracy"):
        return True
    # "accuracy" is a likely name for a project's own fixture or parameter, which hides ours.
    definitions = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
    return any(found.func.__module__ == __name__ for found in definitions.get("accuracy", ())[-1:])


# First, so that the controller has heard of these tests before xdist starts them.
@pytest.hookimpl(tryfirst=True)
def pytest_collection_finish(session: pytest.Session) -> None:
    if nodeids := [item.nodeid for item in session.items if _uses_accuracy(item)]:
        session.config.hook.pytest_accuracy_selected(nodeids=nodeids)


@pytest.hookimpl(tryfirst=True)
def pytest_make_collect_report(collector: pytest.Collector) -> pytest.CollectReport | None:
    """Refuses `@pytest.mark.accuracy(build)`, which marks `build` and can lose the test."""
    if isinstance(collector, pytest.Module) and (line := _line_of_lone_argument(collector)):
        message = f"{collector.nodeid}:{line}: {KEYWORDS_ONLY}"
        return pytest.CollectReport(collector.nodeid, "failed", message, [])
    return None


def _line_of_lone_argument(module: pytest.Module) -> int | None:
    try:
        source = module.path.read_bytes()
        # The plain search first: compiling the pattern would cost every run a millisecond.
        if b"mark.accuracy(" not in source or not re.search(LONE_ARGUMENT, source):
            return None
        tree = ast.parse(source)
    except (OSError, SyntaxError):
        return None  # pytest's own collection reports these.
    decorators = (each for node in ast.walk(tree) for each in getattr(node, "decorator_list", ()))
    for call in (each for each in decorators if isinstance(each, ast.Call)):
        if call.args and ast.unparse(call.func).endswith("mark.accuracy"):
            return call.lineno
    return None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None]:
    __tracebackhide__ = True
    if not _uses_accuracy(item):
        return (yield)
    from pytest_accuracy.runtimes.construction import watching

    _checked(item)
    with _stand_ins(item, is_first=True), watching():
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    __tracebackhide__ = True
    with _stand_ins(item):
        yield
    if item.get_closest_marker("accuracy"):
        _checked(item).require_a_check()


def _stand_ins(item: pytest.Item, is_first: bool = False) -> AbstractContextManager[None]:
    if not (borrows_kernels(item.config) and _uses_accuracy(item)):
        return nullcontext()
    from pytest_accuracy.runtimes import borrowing

    if is_first:
        borrowing.take_used()  # What the last test ran after its checks.
    return borrowing.borrowing()


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if CHECKED in item.stash:
        item.stash[CHECKED].annotate(report, call)
        if call.when == "teardown":
            del item.stash[CHECKED]
    return report
