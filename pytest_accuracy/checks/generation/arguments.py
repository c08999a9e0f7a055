"""What the user hands to `accuracy.generate`, read for each side."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from pytest_accuracy.checks.generation.prompts import Vocabulary, as_list
from pytest_accuracy.results.check import Environment
from pytest_accuracy.runtimes.decoding.decoder import Decoder
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.packages import versions_of_object
from pytest_accuracy.settings import Pair, Side, pick, resolve


@dataclass
class Arguments:
    """Each side's are imported only on demand, since its framework may be absent."""

    prompts: Any
    tokenizer: Any
    decode: Any
    max_new_tokens: int
    settings: dict[str, Any]

    @property
    def has_pairs(self) -> bool:
        parts = (self.prompts, self.tokenizer, self.decode, *self.settings.values())
        return any(isinstance(part, Pair) for part in parts)

    def vocabulary(self, side: Side) -> Vocabulary:
        return Vocabulary(resolve(pick(self.tokenizer, side)), side)

    def encoded(self, side: Side) -> list[list[int]]:
        return list(map(self.vocabulary(side).encode, as_list(pick(self.prompts, side))))

    def given(self, side: Side) -> dict[str, Any]:
        return {name: pick(value, side) for name, value in self.settings.items()}

    def decoder(self, model: Model) -> Decoder:
        loop = resolve(pick(self.decode, model.side))
        return Decoder(model, loop, self.given(model.side), self.max_new_tokens)

    def environment(self, model: Model, found: Environment | None = None) -> Environment:
        """With the tokenizer's packages. `found` is what a layer-wise comparison saw."""
        found = found or model.environment()
        found.versions |= versions_of_object(self.vocabulary(model.side).tokenizer)
        return found
