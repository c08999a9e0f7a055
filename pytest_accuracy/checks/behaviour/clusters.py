"""Finds the tags and patterns where failures gather, beyond chance."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from statistics import median

from pytest_accuracy.checks.behaviour.cases import Case
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.statistics import enrichment, holm
from pytest_accuracy.numerics.thresholds import ALPHA
from pytest_accuracy.results.behaviour import Cluster

FEWEST_CASES = 3
MOST_CLUSTERS = 10
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


def find_clusters(cases: list[Case], failed: Collection[Case]) -> list[Cluster]:
    """Tags and patterns each get half of the error rate, so many words cannot drown a tag."""
    usual = median(len(case.prompt) for case in cases)
    found: list[Cluster] = []
    known: list[tuple[float, frozenset[Case]]] = []
    for features in (_tags, functools.partial(_patterns, usual_length=usual)):
        groups = _groups(cases, features)
        p_values = [_p_value(members, cases, failed) for members in groups]
        tests = zip(p_values, holm(p_values), groups, strict=True)
        for p_value, corrected, members in sorted(tests, key=lambda test: test[0]):
            if 2 * corrected > ALPHA:
                break
            hits = members.intersection(failed)
            # A pattern is left out if a stronger cluster already holds most of its failures.
            explained = {case for p, cases_hit in known if p <= p_value for case in cases_hit}
            if features is _tags or 2 * len(hits - explained) > len(hits):
                known.append((p_value, hits))
                found.append(
                    Cluster(
                        pattern=groups[members],
                        cases=len(members),
                        failed=len(hits),
                        other_cases=len(cases) - len(members),
                        other_failed=len(failed) - len(hits),
                        p_value=2 * corrected,
                    )
                )
    return found[:MOST_CLUSTERS]


def _tags(case: Case) -> Iterable[str]:
    return [say("behaviour.with_tag", tag=tag) for tag in case.tags]


def _patterns(case: Case, usual_length: float) -> Iterable[str]:
    yield from (say("behaviour.with_check", check=check) for check in case.checks)
    yield from (
        say("behaviour.prompts_with", word=word) for word in _WORD.findall(case.prompt.lower())
    )
    if case.expected is not None and len(case.expected) <= 40:
        yield say("behaviour.answers_should_be", expected=case.expected)
    if re.search(r"\d", case.prompt):
        yield say("behaviour.prompts_with_number")
    is_long = len(case.prompt) > usual_length
    yield say(
        "behaviour.long_prompts" if is_long else "behaviour.short_prompts", length=usual_length
    )


def _groups(
    cases: list[Case], features: Callable[[Case], Iterable[str]]
) -> dict[frozenset[Case], str]:
    """Features that pick the same cases are one test, under the first one's name."""
    members = defaultdict(set)
    for case in cases:
        for feature in features(case):
            members[feature].add(case)
    groups: dict[frozenset[Case], str] = {}
    for feature, having in members.items():
        if FEWEST_CASES <= len(having) < len(cases):
            groups.setdefault(frozenset(having), feature)
    return groups


def _p_value(members: frozenset[Case], cases: list[Case], failed: Collection[Case]) -> float:
    hits = sum(case in failed for case in members)
    if hits * len(cases) <= len(members) * len(failed):
        return 1.0
    return enrichment(hits, len(members), len(failed), len(cases))
