"""Gates published MindSpore ports against their originals, with no mapping and no tolerance."""

from pathlib import Path

import pytest
import yaml
from models import LIBRARIES

from pytest_accuracy import AccuracyError

TABLE = yaml.safe_load(Path(__file__).with_name("table.yaml").read_text())


def cases():
    for library, entries in TABLE.items():
        for name, entry in entries.items():
            bug = entry.get("bug")
            known = pytest.mark.xfail(
                bool(bug), reason=bug or "", raises=AccuracyError, strict=True
            )
            yield pytest.param(LIBRARIES[library](name, entry), id=f"{library}-{name}", marks=known)


@pytest.mark.parametrize("case", list(cases()))
def test_port(accuracy, case):
    accuracy.using(baseline=case.baseline, target=case.target).compare(**case.inputs)
