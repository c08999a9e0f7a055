"""One side of an operator: something to call, on a runtime."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.strides import Strides
from pytest_accuracy.runtimes.base import Kernel, Runtime
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.live.state import state_restored
from pytest_accuracy.runtimes.operators import results
from pytest_accuracy.traces.calls import word_of
from pytest_accuracy.traces.operands import Case, cast, is_real
from pytest_accuracy.traces.structure import Weight
from pytest_accuracy.traces.switches import Switch


class Source(NamedTuple):
    """For a script: statements, then an expression over the inputs' names."""

    setup: list[str]
    expression: str


@dataclass
class Outcome:
    outputs: list[Array] = field(default_factory=list)
    gradients: dict[str, Array] = field(default_factory=dict)
    written: dict[str, Array] = field(default_factory=dict)
    """The new values of the arguments and buffers that the call changed."""
    returned: results.Returned | None = None
    """Without its values, which are the outputs."""
    error: Exception | None = None
    """Raised by the backward pass if there are outputs, or else by the forward pass."""


@lru_cache(maxsize=64)
def cotangent(shape: tuple[int, ...]) -> Array:
    """The weights of an output's elements in the loss. Equal ones would hide softmax's gradient."""
    return np.cos(np.arange(float(np.prod(shape))) ** 2).reshape(shape)


@dataclass(frozen=True, eq=False)
class Implementation:
    runtime: Runtime
    call: Callable[[Mapping[str, Any]], Any]
    """Takes the inputs' tensors by name."""
    source: Callable[[], Source | None] = lambda: None
    layer: Model | None = None
    weights: Mapping[str, Weight] = field(default_factory=dict)
    """The layer's, by the name of the operand that fills each."""
    compute_in: str | None = None
    """Floating inputs are cast to this type first."""
    output_casts: Mapping[str, str] = field(default_factory=dict)
    is_reference: bool = False
    contiguous: bool = False
    is_repeat: bool = False
    """It runs only to show whether a result is the same again."""
    without: Sequence[Switch] = ()
    """These are off while it runs."""

    def in_float64(self) -> Implementation:
        # Accelerators may lack float64, or quietly use float32. MindSpore cannot change device.
        runtime = type(self.runtime)("cpu") if self.runtime.in_float64() else self.runtime
        return replace(
            self, runtime=runtime, compute_in="float64", output_casts={}, is_reference=True
        )

    def run(self, case: Case, weigh: Callable[[Array], Array] = np.asarray) -> Outcome:
        """The operator's exception goes into the outcome. `weigh` may change each cotangent."""
        if compute_in := self.compute_in:
            case = case.with_floats(lambda array: cast(array, compute_in))
        outcome = Outcome()
        self.runtime.autograd()  # A runtime without gradients is refused, not blamed.
        try:
            with self._holding(case), self.runtime.dirty_memory(self.is_repeat):
                with self.runtime.without_gradients():
                    tensors = self._tensors(case)
                    returned = self._call(tensors)
                    outputs = [self._array(each) for each in returned.values]
                self.runtime.synchronize()
                outcome.returned = returned._replace(values=[])
                outcome.written = self._written(case, tensors)
                outcome.outputs = [self._finished(output) for output in outputs]
                if not outputs:
                    raise TypeError(say("runtimes.no_result"))
                # Rounded to the case's type, so that every side gets the very same weights.
                weights = {
                    place: cast(weigh(_rounded(cotangent(output.shape), case)), output.dtype.name)
                    for place, output in enumerate(outputs)
                    if is_real(output) and self.runtime.is_tensor(returned.values[place])
                }
                outcome.gradients = self._gradients(case, weights)
        except Exception as error:
            outcome.error = error
            with suppress(Exception):
                self.runtime.synchronize()
        if outcome.error or not all(each.array.size for each in case.operands.values()):
            self.runtime.recover()
        return outcome

    def kernels(self, case: Case) -> list[str]:
        """The `word` of each operation in its forward pass, up to any error."""
        words: list[str] = []

        def note(kernel: Kernel) -> Any:
            words.append(word_of(kernel.name))
            return kernel.run(kernel.arguments)

        with suppress(Exception), self._holding(case), self.runtime.without_gradients():
            tensors = self._tensors(case)
            with self.runtime.intercept_kernels(note):
                self.call(tensors)
            self.runtime.synchronize()
        return words

    def _gradients(self, case: Case, cotangents: dict[int, Array]) -> dict[str, Array]:
        wanted = [name for name, o in case.operands.items() if o.gradient and is_real(o.array)]
        if not wanted or not cotangents:
            return {}
        tensors = self._tensors(case)
        inputs = [name for name in wanted if name in tensors]
        weights = [name for name in wanted if name not in tensors]

        def forward(*varying: Any) -> tuple[Any, ...]:
            outputs = self._call(tensors | dict(zip(inputs, varying, strict=True))).values
            return tuple(outputs[place] for place in cotangents)

        found = self.runtime.autograd().gradients(
            forward,
            [tensors[name] for name in inputs],
            [self._live(self.weights[name]) for name in weights],
            [self.runtime.to_tensor(array) for array in cotangents.values()],
        )
        arrays = [self._finished(self._array(tensor)) for tensor in found]
        self.runtime.synchronize()
        gradients = dict(zip([*inputs, *weights], arrays, strict=True))
        for name in weights:
            gradients[name] = gradients[name].reshape(case.operands[name].array.shape)
        return gradients

    def _call(self, tensors: Mapping[str, Any]) -> results.Returned:
        with (self.runtime.in_float64() if self.is_reference else None) or nullcontext():
            result = self.call(tensors)
        return results.read(result, self.runtime)

    def _written(self, case: Case, tensors: Mapping[str, Any]) -> dict[str, Array]:
        weights = {name: self._live(weight) for name, weight in self.weights.items()}
        written = {}
        for name, tensor in {**tensors, **weights}.items():
            before, now = case.operands[name].array, self._array(tensor)
            now = now.reshape(before.shape) if name in weights else now
            if now.tobytes() != before.tobytes():
                written[name] = self._finished(now)
        return written

    def _array(self, value: Any) -> Array:
        return np.array(self.runtime.to_array(value) if self.runtime.is_tensor(value) else value)

    def _finished(self, array: Array) -> Array:
        wanted = self.output_casts.get(array.dtype.name)
        return cast(array, wanted) if wanted else array

    def _tensors(self, case: Case) -> dict[str, Any]:
        return {
            name: _to_tensor(self.runtime, o.array, None if self.contiguous else o.layout)
            for name, o in case.operands.items()
            if not o.is_weight
        }

    @contextmanager
    def _holding(self, case: Case) -> Iterator[None]:
        """Lends the layer the case's weights. Its own are never written to."""
        with ExitStack() as stack:
            for switch in self.without:
                assert switch.off is not None
                stack.enter_context(switch.off())
            if self.layer is not None:
                stack.enter_context(state_restored(self.layer, self.layer.structure.root))
                stack.enter_context(self.runtime.place(self.layer.native))
            for name, weight in self.weights.items():
                array = case.operands[name].array.reshape(weight.value.shape)
                own = self.runtime.swap(self._live(weight), self.runtime.to_tensor(array))
                stack.callback(self.runtime.swap, self._live(weight), own)
            yield

    def _live(self, weight: Weight) -> Any:
        """Moving a layer to another device may give it new tensors."""
        assert self.layer is not None
        return getattr(self.layer.natives[weight.owner], weight.name)

    def missing_kernel(self, error: Exception) -> str | None:
        if self.runtime.lacks_dtype(error):
            framework = self.runtime.framework
            return say("runtimes.dtype_refused", framework=framework, first_line=first_line(error))
        return self.runtime.explain(error)


def _rounded(array: Array, case: Case) -> Array:
    return cast(array, "bfloat16" if case.dtype == "bfloat16" else "float16").astype(np.float64)


def first_line(error: Exception) -> str:
    # MindSpore may start with a ruled heading.
    lines = (line for line in str(error).splitlines() if line and not line.startswith("-"))
    return f"{type(error).__name__}: {next(lines, '')[:200]}"


def _to_tensor(runtime: Runtime, array: Array, layout: Strides | None = None) -> Any:
    if layout is None:
        return runtime.to_tensor(array)
    return layout.view(runtime.to_tensor(layout.storage(array)))
