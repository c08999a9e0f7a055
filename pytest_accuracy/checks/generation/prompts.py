"""From prompts to token ids, and back to text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from numbers import Integral
from typing import Any

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.generation import Tokens
from pytest_accuracy.runtimes.crashes import call_users
from pytest_accuracy.runtimes.decoding.decoder import as_ids
from pytest_accuracy.runtimes.functions import Absent
from pytest_accuracy.settings import Side


def as_list(prompts: Any) -> list[Any]:
    """A prompt is text, a list of chat messages, or token ids. There may be one, or a list."""
    prompts = prompts.tolist() if hasattr(prompts, "tolist") else prompts
    if isinstance(prompts, str):
        return [prompts]
    if not isinstance(prompts, list | tuple) or not prompts:
        raise CannotCheck(say("generation.bad_prompts", prompts=repr(prompts)[:60]))
    return [prompts] if isinstance(prompts[0], Integral | Mapping) else list(prompts)


@dataclass(frozen=True)
class Vocabulary:
    """A Hugging Face tokenizer, any object with `encode`, a plain function, or None."""

    tokenizer: Any
    side: Side
    texts: Mapping[tuple[int, ...], str] = field(default_factory=dict)
    recorded: Absent | None = None
    """For a recorded baseline: what its own tokenizer made of some ids, and that one's settings."""

    def encode(self, prompt: Any) -> list[int]:
        subject, tokenizer = say("generation.sides_tokenizer", side=self.side), self.tokenizer
        is_chat = isinstance(prompt, list | tuple) and any(isinstance(m, Mapping) for m in prompt)
        if is_chat and hasattr(tokenizer, "apply_chat_template"):
            template = tokenizer.apply_chat_template
            prompt = call_users(subject, self.side, template, prompt, add_generation_prompt=True)
        elif is_chat or isinstance(prompt, str):
            if tokenizer is None:
                raise CannotCheck(say("generation.needs_tokenizer"))
            prompt = call_users(subject, self.side, getattr(tokenizer, "encode", tokenizer), prompt)
        if not (ids := as_ids(prompt, subject)):
            raise CannotCheck(say("generation.empty_prompt", side=self.side))
        return ids

    @property
    def can_decode(self) -> bool:
        return hasattr(self.tokenizer, "decode")

    def text(self, ids: Sequence[int]) -> str:
        if tuple(ids) in self.texts:
            return self.texts[tuple(ids)]
        if not self.can_decode:
            return " ".join(map(str, ids))
        subject = say("generation.tokenizers_decode")
        return str(call_users(subject, self.side, self.tokenizer.decode, list(ids)))

    def tokens(self, ids: Sequence[int]) -> Tokens:
        return Tokens(ids=list(ids), text=self.text(ids))

    def name(self, ids: Sequence[int]) -> str:
        """A few tokens for a sentence, such as ' the' (262)."""
        if not ids:
            return say("generation.nothing")
        numbers = " ".join(map(str, ids[:6])) + " …" * (len(ids) > 6)
        if not self.can_decode:
            return numbers
        return f"{self.text(ids[:12])[:50]!r} ({numbers})"


def side_by_side(
    vocabularies: Sequence[Vocabulary], baseline: list[int], target: list[int]
) -> tuple[Tokens, Tokens]:
    """Both as text or both as ids. If only one side's tokenizer can decode, it reads both."""
    own = vocabularies[0].tokens(baseline), vocabularies[1].tokens(target)
    readers = [each for each in vocabularies if each.can_decode]
    if len(readers) != 1:
        return own
    with suppress(CannotCheck):  # The other side's ids may be outside its vocabulary.
        return readers[0].tokens(baseline), readers[0].tokens(target)
    plain = Vocabulary(None, "baseline")
    return plain.tokens(baseline), plain.tokens(target)


def describe_difference(baseline: list[int], target: list[int], vocabulary: Vocabulary) -> str:
    if target == [baseline[0], *baseline]:
        return say("generation.target_doubles_token", token=vocabulary.name(target[:1]))
    if baseline == [target[0], *target]:
        return say("generation.baseline_doubles_token", token=vocabulary.name(target[:1]))
    edits = SequenceMatcher(None, baseline, target, autojunk=False).get_opcodes()
    _, start, end, target_start, target_end = next(edit for edit in edits if edit[0] != "equal")
    return say(
        "generation.prompt_token_differs",
        start=start,
        target=vocabulary.name(target[target_start:target_end]),
        baseline=vocabulary.name(baseline[start:end]),
        target_count=len(target),
        baseline_count=len(baseline),
    )
