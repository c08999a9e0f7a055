"""`pytest-accuracy diagnose`, its reports, its --fix, and the gate in a real pytest run."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest
import yaml

from pytest_accuracy.cli import main
from tests.finetuning.folders import history, results, rows, task_folder, write
from tests.finetuning.test_diagnosis import FAULTS, OVERFIT

PAGE = Path(__file__).parents[2] / "docs/finetuning.md"


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def report(name):
    return Path("out", name).read_text(encoding="utf-8")


def files(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_exit_codes(capsys):
    assert main(["diagnose", str(task_folder(Path("good")))]) == 0
    assert main(["diagnose", str(task_folder(Path("bad"), **OVERFIT))]) == 1
    (entry,) = json.loads(report("report.json"))["tests"]
    assert [symptom["kind"] for symptom in entry["symptoms"]] == ["overfitting"]
    assert main(["diagnose", "absent"]) == 2
    assert "absent does not exist" in capsys.readouterr().err


def test_the_chinese_report_has_its_headings_and_no_english():
    main(["diagnose", str(task_folder(Path("task"), **FAULTS["imbalance"][0])), "--lang", "zh-TW"])
    text = report("report.md")
    assert re.findall(r"^#+ (\S+)", text, re.M)[:6] == [
        "診斷報告", "現況摘要", "症狀識別", "根因分析", "改善建議", "優先級",
    ]  # fmt: skip
    for word in (
        "任務", "版本", "主要指標", "目標", "主要原因", "次要原因", "優先級 2", "預期效果",
        "實施方式", "難度", "## 下一步行動",
    ):  # fmt: skip
        assert word in text
    assert not re.search(r"[A-Za-z]{2,} [A-Za-z]{2,}", text)


def test_the_page_has_every_panel_and_labels_stay_text():
    label = "<img src=x>"
    scores = {"per_class": {label: 0.4, "b": 0.9}, "confusion_matrix": [[3, 7], [1, 40]]}
    main(["diagnose", str(task_folder(Path("task"), scores=scores, **OVERFIT))])
    page = report("report.html")
    for title in ("Turning point", "Score and size of each class", "Confusion matrix", "Lineage"):
        assert title in page
    assert "could not be drawn" not in page
    assert label not in page + report("report.md")


def test_credentials_reach_no_report(capsys):
    task_folder(Path("task"), config={"epochs": 10, "hub_token": "hunter2"}, log=OVERFIT["log"])
    write(Path("task/data_source.yaml"), "sources: [{password: hunter2")
    assert main(["diagnose", "task", "--fix"]) == 1
    assert not any(b"hunter2" in content for content in files("out").values())
    assert "hunter2" not in capsys.readouterr().out


def test_fix_writes_a_new_version_and_leaves_the_old_alone(capsys):
    task_folder(Path("task"), **OVERFIT)
    write(Path("task/versions/v1/config.yaml"), {"training": {"epochs": 10, "packing": True}})
    before = files("task")
    assert main(["diagnose", "task", "--fix", "--yes"]) == 1
    new = {p.name: yaml.safe_load(text) for p, text in files("task").items() if p not in before}
    assert before.items() <= files("task").items()
    assert new["config.yaml"] == {"training": {"epochs": 4, "packing": True}}
    lineage = new["lineage.yaml"]
    assert (lineage["version"], lineage["parent"], lineage["config"]["epochs"]) == ("v2", "v1", 4)
    assert "results" not in lineage
    assert "retraining is the verification" in capsys.readouterr().out
    assert "New version v2, from v1: Change epochs from 10 to 4." in report("report.md")

    main(["diagnose", "task", "--fix", "--yes"])
    assert "Version v2 has this configuration already" in capsys.readouterr().out
    write(Path("task/benchmarks/results/v2_results.json"), results(0.9, 0.9, 0.9))
    assert main(["diagnose", "task", "--version", "v2"]) == 0
    assert "Changed since v1: epochs 10 → 4." in report("report.md")


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("answer", "written"), [("y\n", True), ("n\n", False), ("\n", False)])
def test_fix_asks_at_a_terminal(monkeypatch, answer, written):
    task_folder(Path("task"), **OVERFIT)
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer.encode())
    with os.fdopen(terminal) as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        main(["diagnose", "task", "--fix"])
    os.close(keyboard)
    assert Path("task/versions/v2").exists() == written


@pytest.mark.parametrize(
    ("planted", "arguments", "reason"),
    [
        (OVERFIT, ["task"], "add --yes"),
        ({}, ["task", "--yes"], "no advice"),
        (FAULTS["small_model"][0], ["task", "--yes"], "by hand: Train the next size up"),
        (OVERFIT, ["task/models/adapter/v1", "--yes"], "by hand: Change epochs from 10 to 4"),
    ],
)
def test_fix_says_why_it_wrote_nothing(capsys, planted, arguments, reason):
    before = files(task_folder(Path("task"), **planted))
    main(["diagnose", "--fix", *arguments])
    assert reason in capsys.readouterr().out
    assert files("task") == before


def examples(language):
    return re.findall(f"```{language}\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.S)


def test_the_manuals_commands(capsys):
    task_folder(Path("tasks/sentiment"), **FAULTS["imbalance"][0])
    for name in ("a", "b"):
        write(Path(f"runs/{name}/trainer_state.json"), history(metric=lambda time: 0.9))
    commands = "".join(examples("sh")).splitlines()
    codes = [
        main(shlex.split(line, comments=True)[1:]) for line in commands if "python" not in line
    ]
    assert codes == [1, 1, 0, 1, 0]
    printed = capsys.readouterr().out
    assert all(line in printed for line in examples("text")[0].splitlines() if "..." not in line)


def test_the_manuals_gate(pytester):
    folder = task_folder(pytester.path / "tasks/sentiment", train=rows([60] * 3, seed=1))
    pytester.makepyfile(test_gate=examples("python")[0])
    pytester.runpytest_inprocess().assert_outcomes(passed=1)
    task_folder(folder, **OVERFIT)
    run = pytester.runpytest_inprocess()
    run.assert_outcomes(failed=1)
    run.stdout.fnmatch_lines(["*Too many epochs*"])
