"""MindSpore's optimizers and ways to take a step, against torch's."""

import mindspore as ms
import numpy as np
import pytest
import torch
from mindspore import mint, nn, ops
from mindspore.experimental import optim

from pytest_accuracy import Pair
from pytest_accuracy.catalogue import optimizers
from pytest_accuracy.runtimes.live.describing import callee_of
from pytest_accuracy.runtimes.registry import named
from pytest_accuracy.runtimes.signatures import defaults_of
from tests.training.models import normed, only_cause, passed, points, refusal, squared, train


def linear():
    torch.manual_seed(0)
    return torch.nn.Linear(4, 1)


def their_loss(model, batch):
    return ops.mse_loss(model(batch[0]), batch[1])


def against(baseline, target, steps=2, **keywords):
    """`baseline` and `target` build an optimizer from a list of parameters."""
    optimizer = Pair(lambda m: baseline(m.parameters()), lambda m: target(m.trainable_params()))
    sides = {"baseline": linear, "target": lambda: nn.Dense(4, 1), "weights": "copy"}
    loss = None if "step" in keywords else Pair(squared, their_loss)
    return train(points(steps), optimizer=optimizer, **sides | {"loss": loss} | keywords)


def torch_step(model, optimizer, batch):
    optimizer.zero_grad()
    (loss := squared(model.train(), batch)).backward()
    optimizer.step()
    return loss


def torch_sgd(parameters):
    return torch.optim.SGD(parameters, 0.01, momentum=0.9)


@pytest.mark.parametrize(
    ("baseline", "target"),
    [
        (torch_sgd, lambda p: nn.SGD(p, 0.01, momentum=0.9)),
        (torch_sgd, lambda p: nn.Momentum(p, [0.01, 0.01], 0.9)),
        (torch_sgd, lambda p: optim.SGD(p, 0.01, momentum=0.9)),
        (torch.optim.AdamW, optim.AdamW),
        (torch.optim.RMSprop, optim.RMSprop),
    ],
)
def test_optimizers_that_agree(baseline, target):
    assert passed(against(baseline, target)).compared == 2


@pytest.mark.parametrize(
    ("baseline", "target", "words"),
    [
        (torch.optim.AdamW, nn.AdamWeightDecay, "no bias correction"),
        (
            torch.optim.RMSprop,
            lambda p: nn.RMSProp(p, 0.01, 0.99, epsilon=1e-8),
            "accumulator at 1",
        ),
        (torch.optim.Adagrad, lambda p: nn.Adagrad(p, learning_rate=0.01), "accumulator"),
        (lambda p: torch.optim.Adam(p, eps=0.1), lambda p: nn.Adam(p, eps=0.1), "adds eps before"),
        (
            lambda p: torch.optim.Adam(p, eps=0.1),
            lambda p: optim.Adam(p, eps=0.1),
            "adds eps before",
        ),
        (torch_sgd, lambda p: nn.SGD(p, 0.01, 0.9, nesterov=True), "nesterov=True"),
        (torch_sgd, lambda p: nn.SGD(p, nn.ExponentialDecayLR(0.01, 0.5, 1), 0.9), "at step 2"),
        (torch_sgd, lambda p: nn.Momentum([{"params": p}], 0.01, 0.5), "momentum=0.5"),
        (torch_sgd, lambda p: mint.optim.SGD(p, 0.01, momentum=0.9), "not updated"),
    ],
)
@pytest.mark.sampled
def test_optimizers_that_do_not(baseline, target, words):
    status = "located" if words == "at step 2" else "validated"  # No other schedule was run.
    assert words in only_cause(against(baseline, target), status).summary


@pytest.mark.parametrize("scale", [None, 128.0])
def test_train_one_step_cell_with_running_statistics(scale):
    def port():
        return nn.SequentialCell(nn.Dense(4, 8), nn.BatchNorm1d(8), nn.ReLU(), nn.Dense(8, 1))

    def cell(model):
        made = nn.SGD(model.trainable_params(), 0.01, 0.9, loss_scale=scale or 1.0)
        return nn.TrainOneStepCell(nn.WithLossCell(model, nn.MSELoss()), made, scale)

    result = train(
        points(2),
        baseline=normed,
        target=port,
        weights="copy",
        optimizer=Pair(lambda model: torch_sgd(model.parameters()), cell),
        step=Pair(torch_step, lambda _model, made, batch: made.set_train()(*batch)),
    )
    assert {"gradients", "buffers", "state"} <= {rung.name for rung in passed(result).rungs}


def test_an_extra_result_that_is_differentiated_too():
    def without_has_aux(model, optimizer, batch):
        def forward():
            output = model(batch[0])
            return ops.mse_loss(output, batch[1]), output

        (loss, _), gradients = ms.value_and_grad(forward, None, optimizer.parameters)()
        optimizer(gradients)
        return loss

    target = lambda p: nn.SGD(p, 0.01, momentum=0.9)  # noqa: E731
    cause = only_cause(against(torch_sgd, target, step=Pair(torch_step, without_has_aux)))
    assert "has_aux=True" in cause.fix.hint


@pytest.mark.parametrize(
    "drop", [lambda x: ops.dropout(x, 0.25), lambda x: ops.Dropout(0.75)(x)[0]]
)
def test_dropout_as_a_function(drop):
    class Port(nn.Cell):
        def __init__(self):
            super().__init__()
            self.dense = nn.Dense(4, 1)

        def construct(self, x):
            return self.dense(drop(x))

    optimizer = Pair(
        lambda m: torch_sgd(m.parameters()), lambda m: nn.SGD(m.trainable_params(), 0.01, 0.9)
    )
    sides = {
        "baseline": lambda: torch.nn.Sequential(torch.nn.Dropout(0.25), linear()),
        "target": Port,
    }
    result = train(
        points(1), optimizer=optimizer, loss=Pair(squared, their_loss), weights="copy", **sides
    )
    assert "dropout" in [rung.name for rung in passed(result).rungs]


def test_mindspore_as_the_baseline():
    optimizer = Pair(
        lambda m: nn.SGD(m.trainable_params(), 0.01), lambda m: torch_sgd(m.parameters())
    )
    sides = {"baseline": lambda: nn.Dense(4, 1), "target": linear, "weights": "copy"}
    result = train(points(2), optimizer=optimizer, loss=Pair(their_loss, squared), **sides)
    assert "momentum=0.9" in only_cause(result).summary


def test_a_crash_inside_a_gradient_leaves_mindspore_usable():
    def failing(model, batch):
        model(batch[0])
        raise ValueError("half way")

    assert "half way" in refusal(against(torch_sgd, nn.SGD, loss=Pair(squared, failing)))
    norm, x = nn.LayerNorm((4,)), ms.Tensor(np.eye(4, dtype="f4"))
    assert ms.grad(lambda: (norm(x) ** 3).sum(), None, norm.trainable_params())()[0].asnumpy().any()


@pytest.mark.parametrize("name", optimizers.entries())
def test_the_catalogue_fits_the_frameworks(name):
    entry, kind = optimizers.entry(name), named("mindspore").find(name)
    theirs = defaults_of(getattr(torch.optim, optimizers.rule_of(name)))
    callee = callee_of(kind)
    assert optimizers.name_of(callee) == name
    assert entry.renames.keys() | entry.implied.keys() <= theirs.keys()
    assert set(entry.renames.values()) <= defaults_of(kind).keys()
    given = optimizers.spell(callee, {"lr": 0.1, "momentum": 0.9}, {})
    built = kind(nn.Dense(1, 1).trainable_params(), **given)
    assert all(isinstance(getattr(built, each), ms.ParameterTuple) for each in entry.state.values())
