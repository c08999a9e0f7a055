"""Remedies: each is another way of getting responses to the same cases."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from pytest_accuracy.checks.behaviour.cases import Case
from pytest_accuracy.checks.behaviour.responder import Responder
from pytest_accuracy.checks.behaviour.wrapping import unwrap
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.runtimes.crashes import call_users

EXAMPLES = 3
VOTES = 5
LENGTH_SETTINGS = ("max_new_tokens", "max_tokens")
STEP_BY_STEP = "Think step by step, then give the answer on a last line that starts with 'Answer:'."


@dataclass(frozen=True)
class Resources:
    """What a remedy may draw on."""

    responder: Responder
    responses: Mapping[Case, str]
    """The model's responses without any remedy."""
    answers: Mapping[Case, str | None]
    """A right response, where one is known."""


Remedy = Callable[[Sequence[Case], Resources], list[str] | None]
"""Gives None where it does not apply."""


def _longer_limits(responder: Responder) -> dict[str, int]:
    lengths = {name: responder.setting(name) for name in LENGTH_SETTINGS}
    return {name: 4 * length for name, length in lengths.items() if isinstance(length, int)}


def _longer(cases: Sequence[Case], resources: Resources) -> list[str] | None:
    limits = _longer_limits(resources.responder)
    return resources.responder.answer([case.prompt for case in cases], limits) if limits else None


def _step_by_step(cases: Sequence[Case], resources: Resources) -> list[str]:
    prompts = [f"{case.prompt}\n\n{STEP_BY_STEP}" for case in cases]
    replies = resources.responder.answer(prompts, _longer_limits(resources.responder))
    # Unwrapping every reply would credit this remedy with the gain of another.
    return [unwrap(reply) if "answer" in reply.lower() else reply for reply in replies]


def _worked_examples(cases: Sequence[Case], resources: Resources) -> list[str] | None:
    examples = {case: answer for case, answer in resources.answers.items() if answer is not None}
    if not examples:
        return None
    prompts = []
    for case in cases:
        others = [other for other in islice(examples, 500) if other.prompt != case.prompt]
        others.sort(key=lambda other: -len(set(other.tags) & set(case.tags)))
        shown = [f"{other.prompt.rstrip()}\n{examples[other]}" for other in others[:EXAMPLES]]
        prompts.append("\n\n".join([*reversed(shown), case.prompt]))  # The most alike comes last.
    return resources.responder.answer(prompts)


def _list_tools(cases: Sequence[Case], resources: Resources) -> list[str] | None:
    if not (with_tools := [case for case in cases if case.tools]):
        return None
    prompts = [f"Use only these tools: {', '.join(c.tools)}.\n\n{c.prompt}" for c in with_tools]
    replies = dict(zip(with_tools, resources.responder.answer(prompts), strict=True))
    return [replies.get(case, resources.responses[case]) for case in cases]


def _unwrap(cases: Sequence[Case], resources: Resources) -> list[str]:
    return [unwrap(resources.responses[case], case.prompt) for case in cases]


def _greedy(cases: Sequence[Case], resources: Resources) -> list[str] | None:
    responder = resources.responder
    if not responder.takes("temperature") or responder.setting("temperature") == 0:
        return None
    return responder.answer([case.prompt for case in cases], {"temperature": 0.0})


def _majority_vote(cases: Sequence[Case], resources: Resources) -> list[str] | None:
    if not resources.responder.takes("temperature"):
        return None
    prompts = [case.prompt for case in cases]
    draws = [resources.responder.sample(prompts, seed=100 + vote) for vote in range(VOTES)]
    return [Counter(votes).most_common(1)[0][0] for votes in zip(*draws, strict=True)]


# The cheapest come first, since the first one wins a tie.
BUILT_IN: dict[str, Remedy] = {
    "unwrap": _unwrap,
    "greedy": _greedy,
    "longer": _longer,
    "list_tools": _list_tools,
    "worked_examples": _worked_examples,
    "step_by_step": _step_by_step,
    "majority_vote": _majority_vote,
}


def choose_remedies(wanted: Any, responder: Responder) -> dict[str, Remedy]:
    """A mapping adds the user's own to the built-in ones; a list names all that are to be tried."""
    if wanted is None or isinstance(wanted, Mapping):
        wanted = [wanted or {}, *(name for name in BUILT_IN if name not in (wanted or {}))]
    remedies: dict[str, Remedy] = {}
    for entry in wanted if isinstance(wanted, list | tuple) else [wanted]:
        if isinstance(entry, Mapping):
            remedies |= {name: _custom(name, recipe, responder) for name, recipe in entry.items()}
        elif isinstance(entry, str) and entry in BUILT_IN:
            remedies[entry] = BUILT_IN[entry]
        else:
            raise CannotCheck(
                say("behaviour.unknown_remedy", entry=entry, built_in=", ".join(BUILT_IN))
            )
    return remedies


def _custom(name: str, recipe: Any, responder: Responder) -> Remedy:
    if isinstance(recipe, Mapping):
        responder.require(recipe)
        return lambda cases, _: responder.answer([case.prompt for case in cases], recipe)
    if isinstance(recipe, str) and "{prompt}" in recipe:
        return lambda cases, _: responder.answer(
            [recipe.replace("{prompt}", c.prompt) for c in cases]
        )
    if callable(recipe):
        subject = say("behaviour.the_remedy", name=name)
        return lambda cases, _: responder.answer(
            [call_users(subject, None, recipe, c.prompt) for c in cases]
        )
    raise CannotCheck(say("behaviour.bad_remedy", name=name))
