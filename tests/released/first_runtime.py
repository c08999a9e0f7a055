"""An adapter as it had to be written for the first release. Never edit it."""

from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
import toy

from pytest_accuracy.runtimes.base import Kernel, Runtime
from pytest_accuracy.traces.switches import Switch

toy.Tensor._version = 0  # The first release read this from every tensor.


class FirstRuntime(Runtime):
    framework = "toy"
    module_class = toy.Layer
    tensor_class = toy.Tensor
    forward_method = "forward"

    def to_array(self, tensor):
        return tensor.data

    def to_tensor(self, array, dtype=None, device=None):
        return toy.Tensor(np.array(array, dtype))

    def dtype_of(self, tensor):
        return tensor.data.dtype.name

    def device_of(self, tensor):
        return "cpu"

    def swap(self, tensor, content):
        old, tensor.data = toy.Tensor(tensor.data), content.data
        return old

    def assign(self, weight, array):
        weight.data = np.array(array, weight.data.dtype)

    def children(self, module):
        return {name: v for name, v in vars(module).items() if isinstance(v, toy.Layer)}

    def own_weights(self, module):
        return ((n, v, "parameter") for n, v in vars(module).items() if self.is_tensor(v))

    def registries(self, module):
        return [vars(module)]

    def layer_arguments(self, kind, given, attributes):
        return given

    def mode_call(self, training):
        return f"set_training({training})"

    def place(self, module):
        return nullcontext()

    def _mixed_precision(self, module):
        return None

    def plainly(self):
        return nullcontext()

    def _bypassing_compilers(self, tell):
        return nullcontext()

    def without_gradients(self):
        return nullcontext()

    def seeded(self, seed):
        return patch.object(toy, "generator", np.random.default_rng(seed))

    def intercept_kernels(self, handler):
        inner = toy.run

        def run(name, *operands):
            arguments = {str(position): each for position, each in enumerate(operands)}
            return handler(Kernel(name, arguments, lambda given: inner(name, *given.values())))

        return patch.object(toy, "run", run)

    def synchronize(self):
        pass

    def explain(self, error):
        return None

    def versions(self):
        return {"toy": "1"}

    def switches(self):
        return {}

    def shortcuts(self, device) -> list[Switch]:
        return []

    def devices(self):
        return ["cpu"]
