"""A result as the few lines that a failing test prints."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable

from pytest_accuracy.messages import listed, remarked, say
from pytest_accuracy.results.causes import Figure, RootCause
from pytest_accuracy.results.check import Check

MOST_CAUSES = 5
LAYER_NUMBER = re.compile(r"(?<![^.])\d+(?![^.])")


def figure(value: Figure) -> str:
    """An error as people write it: 3.4e-3."""
    if value is None or not math.isfinite(value):
        return say("results.not_finite")
    if value == 0 or 0.01 <= abs(value) < 100:
        return f"{value:.2g}"
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{value:.1e}")


def source_text(value: object) -> str:
    """A plain value as people write it in Python."""
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return re.sub(r"(?<=\de-)0", "", repr(value).replace("'", '"'))


def count(number: int, noun: str) -> str:
    """The noun is one of messages/en/counts.yaml."""
    return say(f"counts.{re.sub('[ -]', '_', noun)}", number=number)


def some_of(names: Iterable[str], most: int = 8) -> str:
    given = list(names)
    rest = say("common.and_more", number=len(given) - most) if given[most:] else ""
    return listed(given[:most]) + rest


def name_modules(paths: Iterable[str], most: int = 3, noun: str = "layer") -> str:
    """Folds repeats: "layers.*.act (12 layers)"."""
    groups: dict[str, list[str]] = defaultdict(list)
    for path in dict.fromkeys(paths):
        groups[LAYER_NUMBER.sub("*", path)].append(path)
    names = [
        remarked(_common(members), count(len(members), noun))
        if members[1:]
        else members[0] or say("common.the_model")
        for members in groups.values()
    ]
    rest = sum(map(len, list(groups.values())[most:]))
    return listed(names[:most]) + (say("common.and_more", number=rest) if rest else "")


def _common(paths: list[str]) -> str:
    columns = zip(*(path.split(".") for path in paths), strict=True)
    return ".".join(parts[0] if len(set(parts)) == 1 else "*" for parts in columns)


def describe(check: Check) -> str:
    lines = [check.headline]
    if check.problem and check.problem.traceback:
        lines += ["", check.problem.traceback.rstrip()]
    if (first := check.first_divergence) and first.module is not None:
        step = "" if first.step is None else say("results.in_step", step=first.step)
        step += "" if first.rank is None else say("results.on_rank", rank=first.rank)
        where = first.module or say("common.the_model")
        lines.append(say("results.first_divergence", module=where, stage=first.stage, step=step))
    standing = [cause for cause in check.root_causes if cause.status != "refuted"]
    for cause in standing[:MOST_CAUSES]:
        lines += _describe_cause(cause)
    if len(standing) > MOST_CAUSES:
        lines.append(say("results.more_causes", number=len(standing) - MOST_CAUSES))
    lines += [f"  {line}" for line in check.details()]
    if not standing:
        firsts = [line for symptom in check.symptoms for line in symptom.evidence[:1]]
        lines += [f"  {line}" for line in firsts if line.rstrip(".") not in check.headline]
        lines += [say("results.next_action", action=action) for action in check.next_actions[:3]]
    lines += [f"  {check.diagnosis_stopped}"] if check.diagnosis_stopped else []
    lines += [f"  {line}" for line in check.recording.details()] if check.recording else []
    return "\n".join(lines)


def _describe_cause(cause: RootCause) -> list[str]:
    source = cause.source
    if source and cause.baseline_source not in (None, source):
        source = say("results.against", target=source, baseline=cause.baseline_source)
    place = [cause.standing, cause.domain, name_modules(cause.modules), source]
    body = [cause.summary]
    if both := cause.computation:
        body += [say("results.baseline_computes", code=both.baseline)]
        body += [say("results.target_computes", code=both.target)]
    body += cause.checks[:1]
    body += [say("results.fix_hint", hint=cause.fix.hint)] if cause.fix else []
    return [f"  {cause.rank}. {'  '.join(filter(None, place))}", *(f"     {line}" for line in body)]
