import re
from pathlib import Path

from pytest_accuracy.checks.forward.compiled import MOST_COMPILED_CALLS
from pytest_accuracy.numerics.thresholds import FLOORS_IN_16_BITS
from pytest_accuracy.runtimes.mindspore.on_the_host import FORMULAS

PAGE = (Path(__file__).parents[2] / "docs/devices.md").read_text(encoding="utf-8")


def test_the_example_passes(pytester):
    pytester.makepyfile(*re.findall(r"```python\n(.*?)```", PAGE, re.S))
    pytester.runpytest_inprocess().assert_outcomes(passed=1)


def test_the_page_has_the_limits_of_the_code():
    assert f"The limit is {FLOORS_IN_16_BITS} floors" in PAGE
    assert f"at most {MOST_COMPILED_CALLS}," in PAGE
    assert f"only {len(FORMULAS)} elementwise kernels" in PAGE


def test_each_test_that_the_table_names_exists():
    files = Path(__file__).parent.rglob("*.py")
    tests = " ".join(re.findall(r"def (test_\w+)", "".join(each.read_text() for each in files)))
    table = PAGE.partition("| What the source says |")[2].partition("\n\n")[0]
    for row in table.splitlines()[2:]:
        named = re.findall(r"`(\w+)`", row.split("|")[3])
        assert named, row
        assert [each for each in named if each not in tests] == []
