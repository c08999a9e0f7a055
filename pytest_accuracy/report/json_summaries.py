"""The small JSON files: what went wrong, why, and under which conditions."""

from __future__ import annotations

from typing import Any

from msgspec import structs

from pytest_accuracy.report.overview import shared_causes
from pytest_accuracy.results.report import Report, TestResult

MOST_EVIDENCE = 5


def digest(test: TestResult) -> dict[str, Any]:
    """What report.json repeats at a test's top level, so that no reader has to dig for it."""
    evidence = [line for cause in test.standing_causes for line in cause.evidence[:2]]
    evidence += [line for symptom in test.symptoms for line in symptom.evidence[:1]]
    performed = [f"{check.kind}: {check.verdict}, {check.headline}" for check in test.checks]
    performed += [line for cause in test.root_causes for line in cause.checks]
    return {
        "baseline": next((check.baseline for check in test.checks if check.baseline), None),
        "top_evidence": list(dict.fromkeys(evidence))[:MOST_EVIDENCE],
        "checks_performed": performed,
    }


def profile(report: Report) -> dict[str, Any]:
    return _header(report) | {"tests": [_profile(test) for test in report.tests]}


def _profile(test: TestResult) -> dict[str, Any]:
    causes, facts = test.standing_causes, digest(test)
    is_unlocated = test.verdict in ("fail", "error") and not test.first_divergence
    advice = test.next_actions[0] if test.next_actions else test.headline
    return {
        "nodeid": test.nodeid,
        "verdict": test.verdict,
        "symptom": test.symptoms[0].kind if test.symptoms else None,
        "baseline": facts["baseline"],
        "first_divergence": test.first_divergence,
        "next_comparison": advice if is_unlocated else None,
        "evidence": facts["top_evidence"],
        "likely_domains": list(dict.fromkeys(cause.domain for cause in causes)),
        "confidence": causes[0].confidence if causes else None,
    }


def root_causes(report: Report) -> dict[str, Any]:
    shared = [
        structs.asdict(group.cause)
        | {"rank": rank, "sources": group.sources, "tests": group.nodeids}
        for rank, group in enumerate(shared_causes(report.tests), 1)
    ]
    tests = [{"nodeid": test.nodeid, "root_causes": test.root_causes} for test in report.tests]
    return _header(report) | {"root_causes": shared, "tests": tests, "fix": report.fix}


def lock(report: Report) -> dict[str, Any]:
    tests = [
        {
            "nodeid": test.nodeid,
            "command": test.command or report.run.command,
            "checks": [
                {"kind": check.kind, "baseline": check.baseline, "target": check.target}
                for check in test.checks
            ],
        }
        for test in report.tests
    ]
    return _header(report) | {"run": report.run, "shards": report.shards, "tests": tests}


def _header(report: Report) -> dict[str, Any]:
    return {"format": report.format, "run_id": report.run.id, "status": report.run.status}


FILES = {
    "meta/accuracy-profile.json": profile,
    "meta/root-causes.json": root_causes,
    "artifacts/accuracy.lock.json": lock,
}
