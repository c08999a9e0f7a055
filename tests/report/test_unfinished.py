"""The reports of a run that is still going are whole after each test, and cost linear time."""

import json
import random

import pytest

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files import growing
from pytest_accuracy.report import write_reports
from pytest_accuracy.report.storage import read_report
from pytest_accuracy.report.unfinished import UnfinishedReports
from pytest_accuracy.results.report import Report, Run, TestResult, summarise
from tests.report.samples import failing, passing


@pytest.mark.parametrize("seed", range(20))
def test_a_list_is_valid_after_every_update(tmp_path, seed):
    generator, path = random.Random(seed), tmp_path / "list.json"
    to_come, put = {str(n): f"waits {n}" for n in range(seed % 7)}, {}
    encoded = {key: json.dumps(text).encode() for key, text in to_come.items()}
    file = growing.GrowingFile(b"[", encoded, b"]", b",")
    path.write_bytes(file.content)
    file.adopt(path)
    for _ in range(40):
        key, text = str(generator.randrange(8)), generator.choice([None, "字" * 99, "a", ""])
        file.put(key, None if text is None else json.dumps(text, ensure_ascii=False).encode())
        to_come.pop(key, None)
        put.pop(key, None)
        put |= {} if text is None else {key: text}
        assert json.loads(path.read_bytes()) == [*put.values(), *to_come.values()]


def started(out, tests):
    waiting = [TestResult(nodeid=f"test_{n}", verdict="error") for n in range(tests)]
    return UnfinishedReports(Run(id="1", status="unfinished"), waiting, out, "en")


def test_the_bytes_written_grow_in_step_with_the_tests(tmp_path, monkeypatch):
    sizes = []
    for name in ("_write", "write_atomically"):
        write = getattr(growing, name)
        monkeypatch.setattr(growing, name, lambda *a, w=write: (sizes.append(len(a[-1])), w(*a)))
    reports = started(tmp_path, 200)
    for n in range(200):
        reports.put(f"test_{n}", summarise(f"test_{n}", [passing()]))
    assert [test.verdict for test in read_report(tmp_path).tests] == ["pass"] * 200
    assert sum(sizes) < 4 * sum(path.stat().st_size for path in tmp_path.rglob("*.*"))


def test_attached_files_are_written_and_leave_with_their_run(tmp_path):
    check = failing()
    check.files = {"repro/a.py": "print(1)"}
    started(tmp_path, 2).put("test_0", summarise("test_0", [check]))
    assert read_report(tmp_path).tests[0].checks[0].files == check.files
    write_reports(Report(run=Run(id="2"), tests=[]), tmp_path)
    assert not (tmp_path / "repro/a.py").exists()


def test_another_runs_reports_are_not_written_into(tmp_path):
    reports = started(tmp_path, 2)
    write_reports(Report(run=Run(id="2"), tests=[]), tmp_path)
    before = (tmp_path / "report.json").read_bytes()
    with pytest.raises(CannotCheck, match="was replaced"):
        reports.put("test_0", summarise("test_0", [passing()]))
    assert (tmp_path / "report.json").read_bytes() == before
