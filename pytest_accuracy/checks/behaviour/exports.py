"""The files that a behaviour check leaves: its failures, and examples to fine-tune on."""

from __future__ import annotations

import hashlib
import re

from pytest_accuracy.checks.behaviour.cases import Case, as_jsonl
from pytest_accuracy.checks.behaviour.refinement import still_failing
from pytest_accuracy.checks.behaviour.scoring import Scorer
from pytest_accuracy.messages import say
from pytest_accuracy.results.behaviour import Behaviour
from pytest_accuracy.results.text import count


def add_files(result: Behaviour, cases: list[Case], scorer: Scorer, test_id: str) -> None:
    by_id = {case.id: case for case in cases}
    failures = as_jsonl(
        {**by_id[f.id].record, "last_response": f.response, "last_failure": f.kind}
        for f in result.failures
    )
    # One test may check several sets of cases, and no two may share a folder.
    digest = hashlib.sha256(f"{test_id}{failures}".encode(errors="replace")).hexdigest()[:8]
    test = re.sub(r"[^A-Za-z0-9]+", "_", test_id.rpartition("::")[2]).strip("_")[:60]
    folder = f"behaviour/{test or 'cases'}-{digest}"
    result.files[f"{folder}/failures.jsonl"] = failures
    result.next_actions.append(
        say(
            "behaviour.rerun_failures",
            failures=count(len(result.failures), "failure"),
            folder=folder,
        )
    )
    remaining = still_failing([failure.id for failure in result.failures], result.refinement)
    answers = {case: scorer.model_answer(case) for case in cases if case.id in remaining}
    examples = [
        {
            "messages": [
                {"role": "user", "content": case.prompt},
                {"role": "assistant", "content": answer},
            ]
        }
        for case, answer in answers.items()
        if answer is not None
    ]
    if examples:
        result.files[f"{folder}/finetune.jsonl"] = as_jsonl(examples)
        result.next_actions.append(
            say("behaviour.finetune_on", cases=count(len(examples), "case"), folder=folder)
        )
    if left_out := len(answers) - len(examples):
        result.notes.append(
            say("behaviour.no_example_written", cases=count(left_out, "failing case"))
        )
