"""What the tests of several checks share."""

import numpy as np
import pytest

from pytest_accuracy import AccuracyError, Pair


def outcome(check, /, *args, **kwargs):
    """The check's result, whether or not it raised."""
    try:
        return check(*args, **kwargs)
    except AccuracyError as error:
        return error.result


def refusal(check, /, *args, **kwargs):
    with pytest.raises(AccuracyError) as raised:
        check(*args, **kwargs)
    assert raised.value.result.verdict == "error", str(raised.value)
    return raised.value.result.headline


def flips(lost, gained, size):
    """Right-or-wrong scores. The first samples are lost, and the next are gained."""
    baseline, target = np.ones(size, bool), np.ones(size, bool)
    target[:lost] = False
    baseline[lost : lost + gained] = False
    return Pair(baseline, target)
