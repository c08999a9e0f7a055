"""Each test's findings as properties in `--junitxml`."""

from __future__ import annotations

import pytest

from pytest_accuracy.results.report import TestResult


def pytest_accuracy_result(test: TestResult, teardown: pytest.TestReport) -> None:
    properties: dict[str, str | None] = {"verdict": test.verdict}
    if first := test.first_divergence:
        properties |= {"first_divergence": first.module, "stage": first.stage}
    for cause in test.standing_causes[:1]:
        properties |= {
            "top_cause": cause.summary,
            "status": cause.status,
            "domain": cause.domain,
            "source": cause.source,
        }
    teardown.user_properties += [
        (f"accuracy_{name}", value) for name, value in properties.items() if value is not None
    ]
