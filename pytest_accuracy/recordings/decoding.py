"""What a recording of `generate` holds, and a decoder that answers from it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.recordings import plain
from pytest_accuracy.recordings.inputs import StoredInputs
from pytest_accuracy.recordings.pool import Index
from pytest_accuracy.recordings.runner import RecordedRunner
from pytest_accuracy.recordings.storage import Recording, decoding
from pytest_accuracy.results.generation import Tokens
from pytest_accuracy.runtimes.decoding.decoder import Decoded, comparable_settings


class StoredPrompt(Struct):
    prompt: Tokens
    continuation: Tokens
    forced: Index
    """The logits of one uncached pass over the continuation."""
    seen: list[Index]
    """Those that each token was chosen from, where the loop's calls are one for each token."""


class Decoding(Struct):
    inputs: StoredInputs
    """The prompts and the settings as the test gave them."""
    settings: dict[str, Any]
    """With the defaults of the model's generation config."""
    tokenizer: dict[str, Any]
    """Its plain attributes."""
    prompts: list[StoredPrompt]
    passes: list[str]
    """For each prompt, the fingerprint of its uncached pass, which is recorded layer by layer."""


class RecordedDecoder:
    """Stands for the baseline's `Decoder`, on the prompts that it was recorded with."""

    live = None
    """The decoder that could run other inputs, or be traced."""

    def __init__(
        self, recording: Recording[Decoding], runner: RecordedRunner, given: Mapping[str, Any]
    ) -> None:
        self.runner, self.structure, self.given = runner, runner.structure, given
        self._decoded: dict[tuple[int, ...], Decoded] = {}
        self._forced: dict[tuple[int, ...], Array] = {}
        values = recording.values
        with decoding(recording.path):
            self._settings = plain.decode_all(recording.content.settings)
            for each in recording.content.prompts:
                seen = [values[number].read() for number in each.seen]
                self._decoded[tuple(each.prompt.ids)] = Decoded(each.continuation.ids, seen)
                self._forced[tuple(each.prompt.ids)] = values[each.forced].read()

    def settings(self) -> dict[str, Any]:
        """An object, such as a logits processor, is not stored, and the test gives it again."""
        return comparable_settings(self.given) | self._settings

    def decode(self, prompt: list[int]) -> Decoded:
        return self._decoded[tuple(prompt)]

    def forced(self, prompt: list[int], tokens: list[int]) -> Array:
        """`tokens` are the recorded ones, or their start."""
        return self._forced[tuple(prompt)][: len(tokens)]
