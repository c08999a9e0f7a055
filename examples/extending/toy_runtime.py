"""The adapter for the toy framework. `ToyRuntime` serves compare, and `ToyAutograd` adds train."""

from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
import toy

from pytest_accuracy.runtimes.autograd import Autograd, Held
from pytest_accuracy.runtimes.base import Kernel, Runtime


class ToyRuntime(Runtime):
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

    def swap(self, tensor, content):
        old, tensor.data = toy.Tensor(tensor.data), content.data
        return old

    def assign(self, weight, array):
        weight.data = np.array(array, weight.data.dtype)

    def children(self, module):
        return {name: v for name, v in vars(module).items() if isinstance(v, toy.Layer)}

    def own_weights(self, module):
        for name, value in vars(module).items():
            if isinstance(value, toy.Tensor):
                yield name, value, "parameter" if value.requires_grad else "buffer"

    def seeded(self, seed):
        return patch.object(toy, "generator", np.random.default_rng(seed))

    def intercept_kernels(self, handler):
        inner = toy.run

        def run(name, *operands):
            arguments = {str(position): each for position, each in enumerate(operands)}
            return handler(Kernel(name, arguments, lambda given: inner(name, *given.values())))

        return patch.object(toy, "run", run)

    def autograd(self):
        return ToyAutograd()


class ToyAutograd(Autograd):
    def gradients(self, function, inputs, weights, cotangents):
        leaves = [toy.Tensor(each.data, requires_grad=True) for each in inputs]
        pairs = zip(function(*leaves), cotangents, strict=True)
        found = [toy.backward(output, cotangent.data) for output, cotangent in pairs]
        return [
            toy.Tensor(sum(each.get(source, np.zeros_like(source.data)) for each in found))
            for source in (*leaves, *weights)
        ]

    def needs_gradient(self, tensor):
        return tensor.requires_grad

    def tap(self, tensor, hook, value=None):
        tapped = toy.scale_gradient(tensor, 1)
        tapped.data = (tensor if value is None else value).data
        tapped.hooks.append(on_arrays(hook))
        return tapped

    def hooked(self, parameter, hook):
        return patch.object(parameter, "hooks", [*parameter.hooks, on_arrays(hook)])

    @contextmanager
    def intercept_updates(self, made, handler):
        step = toy.SGD.step

        def watched(optimizer, gradients):
            pairs = zip(optimizer.params, gradients, strict=True)
            held = [
                Held(parameter, gradient, {"lr": optimizer.lr}) for parameter, gradient in pairs
            ]
            handler(optimizer, held)  # It may change the gradients and the learning rate.
            with patch.object(optimizer, "lr", held[0].settings["lr"]):
                step(optimizer, [each.gradient for each in held])

        with patch.object(toy.SGD, "step", watched):
            yield

    def usual_step(self, loss, model, optimizer, batch):
        value = loss(model, batch)
        found = toy.backward(value, np.ones_like(value.data))
        optimizer.step([toy.Tensor(found[each]) for each in optimizer.params])
        return value


def on_arrays(hook):
    """The plugin's hook takes a tensor, and returns None to leave the gradient as it is."""
    return lambda gradient: (hook(toy.Tensor(gradient)) or toy.Tensor(gradient)).data
