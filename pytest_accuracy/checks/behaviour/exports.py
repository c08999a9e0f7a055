"""The files that a behaviour check leaves: its failures, and examples to fine-tune on."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from pytest_accuracy.checks.behaviour.cases import Case
from pytest_accuracy.checks.behaviour.refinement import still_failing
from pytest_accuracy.messages import say
from pytest_accuracy.results.behaviour import Behaviour
from pytest_accuracy.results.text import count


def add_files(
    result: Behaviour, cases: list[Case], answers: Mapping[Case, str | None], test_id: str
) -> None:
    by_id = {case.id: case for case in cases}
    failures = _as_jsonl(
        {**by_id[f.id].record, "last_response": f.response, "last_failure": f.kind}
        for f in result.failures
    )
    # One test may check several sets of cases, and no two may share a folder.
    digest = hashlib.sha256(f"{test_id}{failures}".encode(errors="replace")).hexdigest()[:8]
    test = re.sub(r"[^A-Za-z0-9]+", "_", test_id.rpartition("::")[2]).strip("_")[:60]
    folder = f"behaviour/{test or 'cases'}-{digest}"
    result.files[f"{folder}/failures.jsonl"] = failures
    number = count(len(result.failures), "failure")
    result.next_actions.append(say("behaviour.rerun_failures", failures=number, folder=folder))
    remaining = still_failing([failure.id for failure in result.failures], result.refinement)
    answers = {case: answer for case, answer in answers.items() if case.id in remaining}
    examples = [
        [{"role": "user", "content": case.prompt}, {"role": "assistant", "content": answer}]
        for case, answer in answers.items()
        if answer is not None
    ]
    if examples:
        result.files[f"{folder}/finetune.jsonl"] = _as_jsonl(
            {"messages": turns} for turns in examples
        )
        number = count(len(examples), "case")
        result.next_actions.append(say("behaviour.finetune_on", cases=number, folder=folder))
    if left_out := len(answers) - len(examples):
        result.notes.append(
            say("behaviour.no_example_written", cases=count(left_out, "failing case"))
        )


def _as_jsonl(records: Iterable[Mapping[str, Any]]) -> str:
    return "".join(json.dumps(r, ensure_ascii=False, default=str) + "\n" for r in records)
