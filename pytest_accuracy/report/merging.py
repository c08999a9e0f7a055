"""The reports of several shards as one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy

from pytest_accuracy.messages import say
from pytest_accuracy.results.report import Report, TestResult


def merge(reports: Sequence[Report]) -> Report:
    """No result replaces another: a test that several shards ran is listed once for each."""
    distinct = [report for at, report in enumerate(reports) if report not in reports[:at]]
    counts = Counter(test.nodeid for report in distinct for test in report.tests)
    merged = Report(tests=[])
    taken: dict[str, str] = {}
    for number, report in enumerate(distinct, 1):
        merged.shards += report.shards or [report.run]
        merged.fix = merged.fix or report.fix
        merged.files |= _relocate(report.files, number, taken)
        for problem in report.run.problems:
            named = say("report.shard_problem", number=number, problem=problem)
            merged.run.problems.append(named if len(distinct) > 1 else problem)
        for test in report.tests:
            suffix = f" (shard {number})" if counts[test.nodeid] > 1 else ""
            merged.tests.append(_adopt(test, test.nodeid + suffix, number, taken))
    is_complete = all(report.run.status == "complete" for report in distinct)
    merged.run.status = "complete" if is_complete else "interrupted"
    return merged


def _adopt(test: TestResult, nodeid: str, shard: int, taken: dict[str, str]) -> TestResult:
    test = deepcopy(test)
    test.nodeid = nodeid
    for check in test.checks:
        files = _relocate(check.files, shard, taken)
        new_names = dict(zip(check.files, files, strict=True))
        check.files = files
        for cause in [*check.root_causes, *test.root_causes]:
            cause.repro = new_names.get(cause.repro or "", cause.repro)
    return test


def _relocate(files: dict[str, str], shard: int, taken: dict[str, str]) -> dict[str, str]:
    """A file moves to its shard's own folder if another shard has other text under its name."""
    return {
        name if taken.setdefault(name, text) == text else f"shard-{shard}/{name}": text
        for name, text in files.items()
    }
