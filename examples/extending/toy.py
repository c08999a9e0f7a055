"""A toy framework on NumPy. It stands for one that pytest-accuracy has no adapter for."""

import numpy as np

generator = np.random.default_rng()


class Tensor:
    def __init__(self, data, requires_grad=False, sources=()):
        self.data, self.requires_grad, self.grad = np.asarray(data), requires_grad, None
        self.sources = sources
        """Pairs of a tensor that this one was made from, and the rule for that one's gradient."""
        self.hooks = []

    @property
    def shape(self):
        return self.data.shape

    def __add__(self, other):
        return run("add", self, other)

    def __sub__(self, other):
        return run("add", self, other * -1.0)

    def __mul__(self, other):
        return run("mul", self, other)

    def __matmul__(self, other):
        return run("matmul", self, other)

    def tanh(self):
        return run("tanh", self)

    def mean(self):
        return run("mean", self)


# Each operation's function, and for each operand its gradient from the result's gradient `g`.
OPERATIONS = {
    "add": (np.add, lambda g, a, b: g, lambda g, a, b: g),
    "mul": (np.multiply, lambda g, a, b: g * b, lambda g, a, b: g * a),
    "matmul": (np.matmul, lambda g, a, b: g @ b.T, lambda g, a, b: a.T @ g),
    "tanh": (np.tanh, lambda g, a: g * (1 - np.tanh(a) ** 2)),
    "mean": (np.mean, lambda g, a: np.full_like(a, g / a.size)),
}


def compute(name, *operands):
    function, *rules = OPERATIONS[name]
    values = [each.data if isinstance(each, Tensor) else each for each in operands]
    sources = [
        (each, lambda g, rule=rule: rule(g, *values))
        for each, rule in zip(operands, rules, strict=True)
        if isinstance(each, Tensor) and each.requires_grad
    ]
    return Tensor(function(*values), bool(sources), sources)


run = compute
"""Every operation goes through this name, so a tool can put its own function here."""


def scale_gradient(tensor, factor):
    return Tensor(tensor.data, tensor.requires_grad, [(tensor, lambda g: g * factor)])


def backward(result, gradient):
    """The gradient of each tensor that `result` was made from."""
    order = {}

    def visit(tensor):
        if tensor not in order:
            for source, _ in tensor.sources:
                visit(source)
            order[tensor] = None

    visit(result)
    found = {result: gradient}
    for tensor in reversed(order):
        for hook in tensor.hooks:
            found[tensor] = hook(found[tensor])
        for source, rule in tensor.sources:
            share = rule(found[tensor])
            share = share.sum(tuple(range(share.ndim - source.data.ndim)))  # It was broadcast.
            found[source] = found.get(source, 0) + share
    return found


class Layer:
    def __init__(self):
        self.training = False

    def __call__(self, *args):
        return self.forward(*args)

    def parameters(self):
        for value in vars(self).values():
            if isinstance(value, Layer):
                yield from value.parameters()
            elif isinstance(value, Tensor) and value.requires_grad:
                yield value


class Linear(Layer):
    def __init__(self, inputs, outputs):
        super().__init__()
        self.weight = Tensor(generator.normal(0, 0.5, (inputs, outputs)).astype("f4"), True)
        self.bias = Tensor(np.zeros(outputs, "f4"), True)

    def forward(self, x):
        return x @ self.weight + self.bias


class SGD:
    def __init__(self, params, lr):
        self.params, self.lr = list(params), lr

    def step(self, gradients):
        for parameter, gradient in zip(self.params, gradients, strict=True):
            parameter.data = parameter.data - self.lr * gradient.data
