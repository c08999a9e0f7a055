"""One rank of two. The other is a function here, which counts how often it is waited for."""

import mindspore as ms
import numpy as np
import pytest
from mindspore import communication, nn, ops

from tests.devices.outcomes import compare, only_cause

X = np.random.default_rng(0).standard_normal((4, 8), np.float32)
OTHER = ms.Tensor(X[::-1].copy())


@pytest.fixture
def exchanges(monkeypatch):
    made = []

    def connect(kind, answer):
        monkeypatch.setattr(kind, "__call__", lambda _, x: (made.append(kind), answer(x))[1])

    monkeypatch.setattr(communication.GlobalComm, "INITED", True)
    monkeypatch.setattr(communication, "get_rank", lambda _group: 0)
    connect(ops.AllReduce, lambda x: ms.Tensor(x.asnumpy() + OTHER.asnumpy()))
    connect(ops.Broadcast, lambda x: (ms.Tensor(x[0].asnumpy()),))
    return made


class Summed(nn.Cell):
    def __init__(self, scale=0.5):
        super().__init__()
        self.scale, self.total = scale, ops.AllReduce()

    def construct(self, x):
        return self.total(x * self.scale)


class Sent(Summed):
    def construct(self, x):
        return ops.Broadcast(0)((x * self.scale,))[0]


def test_a_diagnosis_gets_the_recorded_sum_with_its_own_new_share(exchanges):
    cause = only_cause(compare(X, baseline=Summed, target=lambda: Summed(0.25)))
    assert cause.status == "validated"
    assert len(exchanges) == 2  # Once for each side, as on a rank that passes.


def test_an_experiment_whose_answer_is_unknown_is_skipped_with_a_note(exchanges):
    result = compare(X, baseline=Sent, target=lambda: Sent(0.25))
    assert (result.verdict, len(exchanges)) == ("fail", 2)
    assert "refuted" not in [each.status for each in result.root_causes]
    assert any("skipped" in note and "Broadcast" in note for note in result.notes)
