"""The first release stored no `translations`. Only its fine-tuning diagnoses held any Chinese."""

from __future__ import annotations

from pytest_accuracy.messages.translations import Translations
from pytest_accuracy.results.finetuning import Finetuning, Text
from pytest_accuracy.results.report import TestResult

REPEATED_IN = ("headline", "summary", "hint", "evidence", "next_actions", "notes")


def translations_of(test: TestResult) -> Translations:
    texts: list[Text] = []
    for check in (each for each in test.checks if isinstance(each, Finetuning)):
        texts += [*check.remarks, *check.not_checked, *check.actions]
        texts += [text for each in check.findings + check.causes for text in each.evidence]
        texts += [step for advice in check.advice for step in advice.steps]
        texts += [
            Text(f"{cause.title.en}: {first.en}", f"{cause.title.zh_tw}：{first.zh_tw}")
            for cause in check.causes
            for first in cause.evidence[:1]
        ]
    return {name: {text.en: {"zh-TW": text.zh_tw} for text in texts} for name in REPEATED_IN}
