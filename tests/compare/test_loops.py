"""A mistake in a loop is one cause, and its diagnosis does not grow with the loop's length."""

import torch

from tests.compare.checking import Function, compare, normal, only_cause


def right(self, x):
    state = torch.zeros(4, 8)
    for step in x:
        state = 0.9 * state + 0.1 * self.cell(step + state)
    return state


def wrong(self, x):
    state = torch.zeros(4, 8)
    for step in x:
        state = 0.9 * state - 0.1 * self.cell(step + state)
    return state


def test_one_iteration_is_diagnosed_and_the_others_are_confirmed():
    experiments = []
    for steps in (8, 40):
        torch.manual_seed(0)
        baseline, target = (Function(f, cell=torch.nn.Linear(8, 8)) for f in (right, wrong))
        result = compare(baseline, target, normal(steps, 4, 8), weights="copy")
        cause = only_cause(result)
        assert cause.status == "validated"
        assert "+ 0.1 *" in cause.fix.hint
        experiments.append(result.experiments_run)
    assert experiments[1] <= experiments[0] + 5
