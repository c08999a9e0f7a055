"""`pytest-accuracy report` and `pytest-accuracy env`."""

import json
import random
import subprocess
import sys

import pytest

from pytest_accuracy.cli import main
from pytest_accuracy.report import write_reports
from pytest_accuracy.report.storage import read_report
from pytest_accuracy.results.check import Environment
from pytest_accuracy.runtimes import registry
from tests.report.samples import failing, passing, report

WITHOUT_FRAMEWORKS = """
import sys
sys.modules.update(torch=None, mindspore=None)
from pytest_accuracy.cli import main
sys.exit(main())
"""


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_shards_merge_with_no_framework(tmp_path):
    write_reports(report(test_a=failing()), tmp_path / "a")
    write_reports(report(test_b=failing(), test_c=passing()), tmp_path / "b")
    command = [sys.executable, "-c", WITHOUT_FRAMEWORKS, "report", "a/report.json", "b", "b"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout.splitlines()[0]) == (1, "2 of 3 tests failed")
    assert (tmp_path / "out/repro/gelu.py").read_text() == "print('gelu')\n"
    shards = [read_report(tmp_path / name) for name in "ab"]
    assert read_report(tmp_path / "out").tests == shards[0].tests + shards[1].tests


def test_one_test_from_two_shards_keeps_both_results_and_both_repros(tmp_path):
    for name in "ab":
        check = failing()
        check.files = {"repro/gelu.py": name}
        write_reports(report(test_it=check), tmp_path / name)
    main(["report", "a", "b"])
    tests = read_report(tmp_path / "out").tests
    assert [test.nodeid[-9:] for test in tests] == ["(shard 1)", "(shard 2)"]
    repros = [(tmp_path / "out" / test.root_causes[0].repro).read_text() for test in tests]
    assert repros == ["a", "b"]


def test_the_exit_code_is_0_only_for_finished_shards_that_compared(tmp_path, capsys):
    write_reports(report(test_a=passing()), tmp_path / "good")
    write_reports(report(), tmp_path / "empty")
    killed = report()
    killed.run.status, killed.run.problems = "unfinished", ["It was killed."]
    write_reports(killed, tmp_path / "killed")
    assert main(["report", "good", "empty", "--lang=zh-TW"]) == 0
    assert "測試通過" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert main(["report", "empty"]) == 1
    assert main(["report", "good", "killed"]) == 1
    assert "Shard 2: It was killed." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Cannot read"),
        ('{"format": 1, "tests": [', "not valid JSON"),
        ("[" * 100_000, "nests deeper"),
        ('{"summary": {}}', "is not a report"),
        ('{"format": "1", "tests": []}', "Expected `int`, got `str` - at `$.format`"),
        ('{"format": 2, "tests": []}', "Upgrade pytest-accuracy"),
        ('{"format": 1, "tests": [{"nodeid": "a", "verdict": "ok"}]}', "$.tests[0].verdict"),
        ('{"format": 1, "tests": [], "files": ["../secret"]}', "leads out"),
    ],
    ids=range(8),
)
def test_an_unusable_report_is_refused(tmp_path, capsys, content, message):
    if content:
        (tmp_path / "a.json").write_text(content)
    assert main(["report", "a.json"]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_command_that_fails_leaves_no_old_report_unless_it_was_to_read_it(tmp_path):
    write_reports(report(test_a=passing()), tmp_path / "out")
    assert main(["report", "out/report.json", "absent.json"]) == 2
    assert not read_report(tmp_path / "out").blocks
    assert main(["compare", "absent.json", "other.json"]) == 2
    assert read_report(tmp_path / "out").blocks
    assert not read_report(tmp_path / "out/previous").blocks


def test_a_report_saved_on_windows_reads_the_same(tmp_path):
    write_reports(report(test_it=failing("層")), tmp_path)
    saved = tmp_path / "saved.json"
    saved.write_bytes(
        b"\xef\xbb\xbf" + (tmp_path / "report.json").read_bytes().replace(b"\n", b"\r\n")
    )
    assert read_report(saved) == read_report(tmp_path)


def test_a_damaged_report_is_drawn_or_refused_and_never_crashes(tmp_path):
    write_reports(report(test_it=failing(blocks=3)), tmp_path / "a")
    rng, codes = random.Random(0), set()
    for number in range(150):
        holder = document = json.loads((tmp_path / "a/report.json").read_bytes())
        key = "tests"
        while isinstance(holder[key], dict | list) and holder[key] and rng.random() < 0.9:
            holder = holder[key]
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        holder[key] = rng.choice([None, -1, 10**30, 1e308, "", "\ud800", [], {}, [[]], True])
        (tmp_path / "a/damaged.json").write_text(json.dumps(document))
        codes.add(main(["report", "a/damaged.json", f"--out=out-{number}"]))
    assert {1, 2} <= codes


def test_env_prints_each_runtime_or_why_it_is_missing(monkeypatch, capsys):
    found = {"torch": Environment(runtime="torch", devices=["cpu"]), "mindspore": "Not installed."}
    monkeypatch.setattr(registry, "describe_installed", lambda: found)
    assert main(["env"]) == 0
    printed = capsys.readouterr().out
    assert "  torch:\n    runtime: torch\n    devices: cpu\n" in printed
    assert "  mindspore:\n    unavailable: Not installed.\n" in printed
    main(["env", "--json"])
    assert json.loads(capsys.readouterr().out)["versions"]["pytest"] == pytest.__version__
