"""The files that a behaviour check leaves: its failures, and examples to fine-tune on."""

from __future__ import annotations

import hashlib
import re

from pytest_accuracy.checks.behaviour.cases import Case, as_jsonl
from pytest_accuracy.checks.behaviour.refinement import still_failing
from pytest_accuracy.checks.behaviour.scoring import Scorer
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
        f"Rerun the {count(len(result.failures), 'failure')} from {folder}/failures.jsonl, "
        "in the output folder."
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
            f"Fine-tune on the {count(len(examples), 'case')} that no remedy mends, in "
            f"{folder}/finetune.jsonl. Then test on new cases, since these will be known."
        )
    if left_out := len(answers) - len(examples):
        result.notes.append(
            f"No fine-tuning example was written for {count(left_out, 'failing case')} with no "
            "expected answer that passes."
        )
