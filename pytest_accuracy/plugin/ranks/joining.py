"""The ranks' reports as one, which names the rank that diverges first."""

from __future__ import annotations

from msgspec import structs

from pytest_accuracy.messages import say, sentences
from pytest_accuracy.report.merging import merge
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.report import Report, TestResult
from pytest_accuracy.runtimes.ranks import Rank


def join(reports: dict[Rank, Report], ranks: list[Rank]) -> Report:
    problems = [
        say("plugin.rank_late", number=rank.number) for rank in ranks if rank not in reports
    ]
    problems[:0] = _name_first_ranks(reports)
    for rank, report in reports.items():
        problems += [
            say("plugin.rank_problem", number=rank.number, problem=each)
            for each in report.run.problems
        ]
        if report.blocks and not report.run.problems and not problems:
            problems.append(say("plugin.rank_error", number=rank.number))
        for test in report.tests:
            test.nodeid += f" (rank {rank.number})"
    joint = merge(list(reports.values()))
    status = joint.run.status if len(reports) == len(ranks) else "interrupted"
    joint.run = structs.replace(joint.shards[0], status=status, problems=problems)
    return joint


def _name_first_ranks(reports: dict[Rank, Report]) -> list[str]:
    """A collective passes a fault on to every rank, so the first is where it shows earliest."""
    failed: dict[str, dict[int, TestResult]] = {}
    for rank, report in reports.items():
        for test in report.tests:
            if test.blocks and test.verdict == "fail":
                failed.setdefault(test.nodeid, {})[rank.number] = test
    lines = []
    for nodeid, tests in failed.items():
        order = {number: _position_of_first_fault(test) for number, test in tests.items()}
        tied = [number for number in tests if order[number] == min(order.values())]
        # The rank that has the fault can prove more of it than one that only receives it.
        first = max(tied, key=lambda number: _confidence(tests[number]))
        for test in tests.values():
            if test.first_divergence:
                test.first_divergence.rank = first
        at = tests[first].first_divergence
        where = ""
        if at and at.module is not None:
            where = say("plugin.at_module", module=at.module or say("common.the_model"))
        tally = say("plugin.ranks_diverge", number=len(tests), total=len(reports))
        if len(tied) > 1:
            tally = say("plugin.ranks_tie", number=len(tests), total=len(reports), tied=len(tied))
        lines.append(
            sentences(say("plugin.first_rank", rank=first, nodeid=nodeid, where=where), tally)
        )
    return lines


def _confidence(test: TestResult) -> float:
    return max((cause.confidence for cause in test.standing_causes), default=0)


def _position_of_first_fault(test: TestResult) -> tuple[int, int, int]:
    """Sorts by the check, the training step, and how many calls had ended before the fault."""
    position, check = next(
        (each for each in enumerate(test.checks) if each[1].verdict == "fail"),
        (len(test.checks), None),
    )
    step = test.first_divergence.step if test.first_divergence else None
    rows = check.layers if isinstance(check, Comparison) else []
    last = list(range(len(rows)))
    for at, row in reversed(list(enumerate(rows))):
        if row.parent is not None and row.target_module is not None:
            last[row.parent] = max(last[row.parent], last[at])
    # A call ends just after its last descendant: of two that end together, the deeper is first.
    ends = (last[at] * len(rows) - at for at, row in enumerate(rows) if row.status == "fault")
    return position, step or 0, min(ends, default=len(rows) ** 2)
