"""Runs one side's own decoding loop, and watches the calls that it makes of the model."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import prod
from typing import Any

import numpy as np

from pytest_accuracy.decoding.prompts import as_ids
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.metrics.batches import Inputs
from pytest_accuracy.metrics.pipeline import main_output
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.runtimes import tree
from pytest_accuracy.runtimes.base import Proceed
from pytest_accuracy.runtimes.frames import Place, place_of, user_frames
from pytest_accuracy.runtimes.model import Model, as_array, is_array

SAMPLING = ("do_sample", "temperature", "top_k", "top_p", "min_p", "typical_p")
_NOT_SETTINGS = ("transformers_version", "max_length", "max_new_tokens", "pad_token_id")


@dataclass
class Decoded:
    tokens: list[int] = field(default_factory=list)
    logits: list[Array] = field(default_factory=list)
    """What each token was chosen from. Empty where the calls are not one for each token."""
    call: Inputs | None = None
    caller: Place | None = None
    """The arguments of the step that was asked for, with the cache as it was, and their line."""


def last_logits(output: Any) -> Array:
    logits = main_output(output)
    return logits.reshape(-1, logits.shape[-1])[-1].copy()


@dataclass
class Decoder:
    model: Model
    loop: Callable[..., Any] | None
    """Left out, it is the model's `generate`, or else a greedy loop without a cache."""
    given: Mapping[str, Any]
    max_new_tokens: int

    def __post_init__(self) -> None:
        native = self.model.native
        self._config = getattr(native, "generation_config", None) if self.loop is None else None
        self._start = None
        if getattr(getattr(native, "config", None), "is_encoder_decoder", False):
            self._start = native.config.decoder_start_token_id
        unknown = sorted(self.given.keys() - {"eos_token_id"})
        if unknown and self.loop is None and not hasattr(native, "generate"):
            raise CannotCheck(
                f"The {self.model.side} has no generate method to take {unknown[0]!r}. "
                "Pass its decoding loop as decode=."
            )

    def settings(self) -> dict[str, Any]:
        """Those in force: the model's own generation config, under what the test gives."""
        own = {} if self._config is None else vars(self._config)
        merged = {**own, **self.given}
        return {n: v for n, v in merged.items() if n not in _NOT_SETTINGS and n[0] != "_"}

    def decode(
        self, prompt: list[int], changes: Mapping[str, Any] | None = None, keep: int | None = None
    ) -> Decoded:
        """`changes` override settings, and `keep` is a step whose arguments are wanted."""
        model, decoded = self.model, Decoded()
        opening = prompt if self._start is None else [self._start]
        fed, is_single = 0, True

        def watch(module: Any, args: tuple[Any, ...], kwargs: dict[str, Any], go: Proceed) -> Any:
            nonlocal fed, is_single
            if module is not model.native:
                return go(args, kwargs)
            rows, length = shape_of_tokens(args, kwargs)
            fed, is_single = fed + length, is_single and rows == 1
            if fed < len(opening):  # Some loops read the prompt in pieces.
                return go(args, kwargs)
            if len(decoded.logits) == keep:
                decoded.call = Inputs(*_frozen((args, kwargs)))
                decoded.caller = next(map(place_of, user_frames()), None)
            output = go(args, kwargs)
            decoded.logits.append(last_logits(model.to_arrays(output)))
            return output

        with model.running(), model.runtime.eagerly(), model.runtime.intercept_calls(watch):
            output = self._run_loop(model.to_native(np.array([prompt])), changes or {})
        tokens = as_ids(output, f"The {model.side}'s decoding")
        if tokens[: len(opening)] == opening and not (
            len(tokens) == len(decoded.logits) and is_single
        ):
            tokens = tokens[len(opening) :]
        # A loop may run the model once more than it needs to, or drop the token that ends it.
        is_aligned = is_single and len(decoded.logits) - len(tokens) in (0, 1)
        decoded.tokens = tokens
        decoded.logits = decoded.logits[: len(tokens)] if is_aligned else []
        return decoded

    def _run_loop(self, ids: Any, changes: Mapping[str, Any]) -> Any:
        native = self.model.native
        settings = {**self.given, **changes, "max_new_tokens": self.max_new_tokens}
        if self._config is None:
            settings = {name: value for name, value in settings.items() if value is not None}
        # Two frameworks draw other random numbers, so sampled text could never be compared.
        if self.settings().get("do_sample") or settings.get("do_sample"):
            settings["do_sample"] = False
        if self.loop:
            return self.loop(native, ids, **settings)
        if self._config is not None and _takes_mask(native):
            # Without a mask, a prompt token that equals the padding token would be hidden.
            settings["attention_mask"] = self.model.to_native(np.ones(ids.shape, np.int64))
        if hasattr(native, "generate"):
            return native.generate(ids, **settings)
        return self._greedy(as_array(ids)[0].tolist(), settings.get("eos_token_id"))

    def _greedy(self, ids: list[int], end: Any) -> list[int]:
        for _ in range(self.max_new_tokens):
            output = self.model.native(self.model.to_native(np.array([ids])))
            ids = [*ids, int(last_logits(self.model.to_arrays(output)).argmax())]
            if ids[-1] in np.ravel(end):
                break
        return ids

    def forcing(self, prompt: list[int], tokens: list[int]) -> Inputs:
        """One uncached pass that predicts each of these tokens from those before it."""
        if self._start is None:
            return Inputs((np.array([prompt + tokens[:-1]]),), {})
        decoder_ids = np.array([[self._start, *tokens[:-1]]])
        return Inputs((np.array([prompt]),), {"decoder_input_ids": decoder_ids})

    def forced(self, prompt: list[int], tokens: list[int]) -> Array:
        """The logits of that pass, one row for each token."""
        inputs = self.forcing(prompt, tokens)
        logits = main_output(self.model.run(*inputs.args, **inputs.kwargs))
        if logits.ndim != 3 or logits.shape[1] < len(tokens) or max(tokens) >= logits.shape[2]:
            raise CannotCheck(
                f"Given token ids alone, the {self.model.side} returns the shape {logits.shape}. "
                "generate needs logits of the shape (batch, position, vocabulary)."
            )
        return logits[0, -len(tokens) :].copy()


def _takes_mask(native: Any) -> bool:
    prepare = getattr(native, "prepare_inputs_for_generation", None)
    parameters = inspect.signature(prepare).parameters if prepare else {}
    return "attention_mask" in parameters or "kwargs" in parameters


def shape_of_tokens(args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> tuple[int, int]:
    named = (kwargs.get(name) for name in ("decoder_input_ids", "input_ids"))
    ids = next(filter(is_array, (*named, *args, *kwargs.values())), None)
    shape = [1] if ids is None else list(ids.shape)
    return (shape[0], shape[1]) if len(shape) > 1 else (1, prod(shape))


def _frozen(arguments: Any) -> Any:
    """A copy that the loop's next steps cannot change, with arrays in place of tensors."""
    detached = tree.detach(arguments, is_array)
    return tree.rebuild(detached, is_array, lambda _, value: as_array(value).copy(), objects=True)
