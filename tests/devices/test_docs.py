import re
from pathlib import Path

from pytest_accuracy.checks.forward.compiled import MOST_COMPILED_CALLS
from pytest_accuracy.numerics.thresholds import FLOORS_IN_16_BITS

PAGE = (Path(__file__).parents[2] / "docs/devices.md").read_text(encoding="utf-8")


def test_the_example_passes(pytester):
    pytester.makepyfile(*re.findall(r"```python\n(.*?)```", PAGE, re.S))
    pytester.runpytest_inprocess().assert_outcomes(passed=1)


def test_the_page_has_the_limits_of_the_code():
    assert f"The limit is {FLOORS_IN_16_BITS} floors" in PAGE
    assert f"at most {MOST_COMPILED_CALLS}," in PAGE
