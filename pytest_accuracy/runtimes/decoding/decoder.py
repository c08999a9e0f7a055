"""Runs one side's own decoding loop, and watches the calls that it makes of the model."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from math import prod
from typing import Any, NamedTuple, TypeVar
from unittest.mock import patch

import numpy as np

from pytest_accuracy import deadlines
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.runtimes.arrays import Inputs, as_array, as_arrays, is_array, main_output
from pytest_accuracy.runtimes.base import Kernel, Proceed
from pytest_accuracy.runtimes.crashes import our_own_code
from pytest_accuracy.runtimes.functions import place_in, profiled
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.calls import SELECTS, word_of
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.structure import Structure

T = TypeVar("T")
Args = tuple[Any, ...]
Kwargs = dict[str, Any]
SAMPLING = ("do_sample", "temperature", "top_k", "top_p", "min_p", "typical_p")
_NOT_SETTINGS = ("transformers_version", "max_length", "max_new_tokens", "pad_token_id")


class Decoded(NamedTuple):
    tokens: list[int]
    logits: list[Array]
    """What each token was chosen from. Empty where the calls are not one for each token."""


class _EndOfLoop(BaseException):
    """Not an Exception, so that neither the user's loop nor `crashes_reported` catches it."""


@dataclass
class Decoder:
    model: Model
    loop: Callable[..., Any] | None
    """If None, it is the model's `generate`, or else a greedy loop without a cache."""
    given: Mapping[str, Any]
    max_new_tokens: int
    centres_logits: bool = False
    """The loop gets logits whose median is 0. That changes no probability, but it does signs."""

    def __post_init__(self) -> None:
        native = self.model.native
        self._config = getattr(native, "generation_config", None) if self.loop is None else None
        self._start = None
        if getattr(getattr(native, "config", None), "is_encoder_decoder", False):
            self._start = native.config.decoder_start_token_id
        unknown = sorted(self.given.keys() - {"eos_token_id"})
        if unknown and self.loop is None and not hasattr(native, "generate"):
            raise CannotCheck(say("runtimes.no_generate", side=self.model.side, unknown=unknown[0]))

    @property
    def live(self) -> Decoder:
        """A recorded decoder has None here, since it cannot run other inputs or be traced."""
        return self

    @property
    def structure(self) -> Structure:
        return self.model.structure

    def settings(self) -> dict[str, Any]:
        """The model's own generation config, overridden by what the test gives."""
        own = {} if self._config is None else vars(self._config)
        # From transformers 5 on, a config holds None for each setting that has its default.
        defaults: Kwargs = getattr(self._config, "_get_default_generation_params", dict)()
        own = {name: defaults.get(name) if value is None else value for name, value in own.items()}
        return comparable_settings({**own, **self.given})

    def decode(self, prompt: list[int], changes: Mapping[str, Any] | None = None) -> Decoded:
        """`changes` override settings."""
        logits, batch_sizes = [], set()

        def keep_logits(args: Args, kwargs: Kwargs, go: Proceed) -> Any:
            batch_sizes.add(shape_of_tokens(args, kwargs)[0])
            with profiled(None):  # A trace of the loop leaves out the model's own code.
                output = go(args, kwargs)
            logits.append(self.last_logits(output))
            return self._centred(output, logits[-1]) if self.centres_logits else output

        with self._steps_through(keep_logits, prompt):
            output = self._run_loop(prompt, changes or {})
        tokens = as_ids(output, say("runtimes.sides_decoding", side=self.model.side))
        opening = self._opening(prompt)
        is_single = batch_sizes <= {1}
        if tokens[: len(opening)] == opening and not (is_single and len(tokens) == len(logits)):
            tokens = tokens[len(opening) :]
        # A loop may run the model once more than it needs to, or drop the token that ends it.
        is_aligned = is_single and len(logits) - len(tokens) in (0, 1)
        return Decoded(tokens, logits[: len(tokens)] if is_aligned else [])

    def scores(self, prompt: list[int]) -> list[Array]:
        """What each token is chosen from, after penalties. Empty if NumPy makes the choice."""
        runtime = self.model.runtime
        rows: list[Array] = []

        def note(kernel: Kernel) -> Any:
            if SELECTS.match(word_of(kernel.name)):
                with our_own_code():
                    given = list(tree.leaves(kernel.arguments, runtime.is_tensor).values())
                    rows.extend(runtime.to_array(each).flatten() for each in given[:1])
            return kernel.run(kernel.arguments)

        with runtime.intercept_kernels(note):
            logits = self.decode(prompt).logits
        return [row for row in rows if logits and row.size == logits[0].size]

    def at_step(
        self, prompt: list[int], step: int, instead: Callable[[Args, Kwargs, Proceed], T]
    ) -> T | None:
        """Decodes as far as a step, and ends with `instead` in place of its call.

        A step cannot simply be run again alone, since the model may keep its cache inside.
        """
        numbers, result = count(), None

        def run_or_end(args: Args, kwargs: Kwargs, go: Proceed) -> Any:
            nonlocal result
            if next(numbers) < step:
                return go(args, kwargs)
            result = instead(args, kwargs, go)
            raise _EndOfLoop

        with self._steps_through(run_or_end, prompt), suppress(_EndOfLoop):
            self._run_loop(prompt, {})
        return result

    def last_logits(self, output: Any) -> Array:
        with our_own_code():  # It runs inside the user's loop.
            logits = main_output(self.model.to_arrays(output))
            return logits.reshape(-1, logits.shape[-1])[-1].copy()

    def _centred(self, output: Any, logits: Array) -> Any:
        def centred(_name: str, tensor: Any) -> Any:
            is_logits = len(tensor.shape) == 3 and tensor.shape[-1] == len(logits)
            return tensor - float(np.median(logits)) if is_logits else tensor

        return tree.rebuild(output, self.model.runtime.is_tensor, centred)

    def _opening(self, prompt: list[int]) -> list[int]:
        """The ids that a loop's output may start with, before the new tokens."""
        return prompt if self._start is None else [self._start]

    @contextmanager
    def _steps_through(
        self, handler: Callable[[Args, Kwargs, Proceed], Any], prompt: list[int]
    ) -> Iterator[None]:
        """Routes each call of the model that a token is chosen from through `handler`."""
        native, runtime = self.model.native, self.model.runtime
        forward = getattr(native, runtime.forward_method)
        fed, is_inside = 0, False

        def watch(module: Any, args: Args, kwargs: Kwargs, go: Proceed) -> Any:
            nonlocal fed, is_inside
            if module is not native or is_inside:
                return go(args, kwargs)
            deadlines.check()
            fed += shape_of_tokens(args, kwargs)[1]
            is_inside = True
            try:
                if fed < len(self._opening(prompt)):  # Some loops read the prompt in pieces.
                    return go(args, kwargs)
                return handler(args, kwargs, go)
            finally:
                is_inside = False

        @functools.wraps(forward)
        def called_directly(*args: Any, **kwargs: Any) -> Any:
            return watch(native, args, kwargs, lambda a, k: forward(*a, **k))

        with (
            self.model.running(),
            runtime.eagerly(),
            runtime.intercept_calls(watch),
            patch.object(native, runtime.forward_method, called_directly),
        ):
            yield

    def _run_loop(self, prompt: list[int], changes: Mapping[str, Any]) -> Any:
        native, ids = self.model.native, self.model.to_native(np.array([prompt]))
        settings = {**self.given, **changes, "max_new_tokens": self.max_new_tokens}
        if self._config is None:
            settings = {name: value for name, value in settings.items() if value is not None}
        # Two frameworks draw different random numbers, so sampled text could never be compared.
        if self.settings().get("do_sample") or settings.get("do_sample"):
            settings["do_sample"] = False
        if self.loop:
            return self.loop(native, ids, **settings)
        if self._config is not None and _takes_mask(native):
            # Without a mask, a prompt token that equals the padding token would be hidden.
            settings["attention_mask"] = self.model.to_native(np.ones(ids.shape, np.int64))
        if hasattr(native, "generate"):
            return native.generate(ids, **settings)
        return self._greedy(prompt, settings.get("eos_token_id"))

    def _greedy(self, ids: list[int], end: Any) -> list[int]:
        for _ in range(self.max_new_tokens):
            output = self.model.native(self.model.to_native(np.array([ids])))
            ids = [*ids, int(self.last_logits(output).argmax())]
            if ids[-1] in np.ravel(end):
                break
        return ids

    def where_prepared(self, argument: str) -> Place | None:
        """Hugging Face's loop is the same for every model; its arguments come from this method."""
        prepare = getattr(self.model.native, "prepare_inputs_for_generation", None)
        return None if self.loop else place_in(prepare, argument)

    def forcing(self, prompt: list[int], tokens: list[int]) -> Inputs:
        """One uncached pass that predicts each of these tokens from those before it."""
        if self._start is None:
            return Inputs((np.array([prompt + tokens[:-1]]),), {})
        decoder_ids = np.array([[self._start, *tokens[:-1]]])
        return Inputs((np.array([prompt]),), {"decoder_input_ids": decoder_ids})

    def forced(self, prompt: list[int], tokens: list[int]) -> Array:
        """The logits of that pass, one row for each token."""
        inputs = self.forcing(prompt, tokens)
        logits = main_output(self.model.run(inputs.args, inputs.kwargs))
        if logits.ndim != 3 or logits.shape[1] < len(tokens) or max(tokens) >= logits.shape[2]:
            raise CannotCheck(say("runtimes.bad_logits", side=self.model.side, shape=logits.shape))
        return logits[0, -len(tokens) :].copy()


def comparable_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: as_array(value).tolist() if is_array(value) else value
        for name, value in settings.items()
        if name not in _NOT_SETTINGS and not name.startswith("_")
    }


def _takes_mask(native: Any) -> bool:
    prepare = getattr(native, "prepare_inputs_for_generation", None)
    parameters = inspect.signature(prepare).parameters if prepare else {}
    return "attention_mask" in parameters or "kwargs" in parameters


def shape_of_tokens(args: Args, kwargs: Kwargs) -> tuple[int, int]:
    named = (kwargs.get(name) for name in ("decoder_input_ids", "input_ids"))
    ids = next(filter(is_array, (*named, *args, *kwargs.values())), None)
    shape = [1] if ids is None else list(ids.shape)
    return (shape[0], shape[1]) if len(shape) > 1 else (1, prod(shape))


def as_ids(value: Any, what: str) -> list[int]:
    """One sequence of ids, from whatever a tokenizer or a decoding loop returns."""
    if isinstance(value, Mapping):
        value = value.get("input_ids", value.get("sequences"))
    try:
        ids = np.asarray(as_arrays(getattr(value, "ids", value)))
    except ValueError:
        ids = np.asarray(None)
    if ids.size and (ids.dtype.kind not in "iu" or ids.size != max(ids.shape, default=0)):
        raise CannotCheck(say("runtimes.bad_ids", what=what, value=repr(value)[:80]))
    return list(ids.reshape(-1).tolist())
