"""Comparing with a recording, through real pytest runs."""

import os
import re
import subprocess
import sys

import pytest

from tests.recordings.projects import MANIFEST, ONE, RECORD, RECORDED, ROOT, standing

COMPACT = "--accuracy-compact"
NUDGE = "    model.head.bias.data += 0.5\n    return model"


def test_the_projects_ports_agree_with_their_committed_recordings_without_torch(tmp_path):
    pytest.importorskip("mindspore")
    without_torch = "import sys, pytest; sys.modules['torch'] = None; sys.exit(pytest.main())"
    arguments = ["tests/ports", RECORDED, f"--accuracy-out={tmp_path}", "-p", "no:cacheprovider"]
    done = subprocess.run(
        [sys.executable, "-c", without_torch, *arguments], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
    assert "skipped" not in done.stdout
    assert "unused recording" not in done.stdout


def test_a_recording_isolates_and_proves_faults_as_the_live_baseline_does(project):
    project.start().run(RECORD)
    project.edit("port.py", "eps=1e-5", "eps=1e-7").edit("port.py", "1.702", "1.5")
    live = project.run()
    project.write("original.py", "raise SystemExit('the baseline was imported')")
    recorded = project.run(RECORDED)

    def findings(test):
        return [(c["status"], c["modules"], c["source"], c["summary"]) for c in standing(test)]

    assert findings(recorded) == findings(live)
    assert [(c["status"], c["source"]) for c in standing(recorded)] == [
        ("validated", "port.py:13"),
        ("validated", "port.py:8"),
    ]


def test_a_floor_that_had_to_be_estimated_is_said_to_need_a_live_baseline(project):
    project.start().edit("original.py", "torch.sigmoid(", "self.act(")
    project.edit("original.py", "self.mix =", "self.act = nn.Sigmoid()\n        self.mix =")
    project.run(RECORD)
    test = project.edit("port.py", "x + update", "x - update").run(RECORDED)
    assert "rounding error at blocks.*" in test["checks"][0]["recording"]["needed_live"][0]
    assert "Needed a live baseline" in (project.path / "out/report.html").read_text("utf-8")


def test_one_model_is_held_to_its_past_and_told_what_changed(project):
    assert "record it first" in project.start(ONE).run()["problem"]["message"]
    assert project.run(RECORD)["verdict"] == "pass"
    assert project.run()["verdict"] == "pass"
    project.edit(MANIFEST, "numpy: '", "numpy: '0.").edit("port.py", "eps=1e-5", "eps=1e-3")
    test = project.edit("port.py", "    return model", NUDGE).run()
    assert {cause["domain"] for cause in standing(test)} == {"api_parameters", "checkpoint"}
    edits = [edit for cause in standing(test) for edit in cause["fix"]["edits"]]
    assert [edit["baseline_runs_file"] for edit in edits] == [False]
    project.result.stdout.fnmatch_lines(
        [
            "*since the recording: numpy was 0.*",
            "*since the recording: eps was 1e-05 and is now 0.001 in blocks.*.norm (2 layers).",
            "*since the recording: The weights head.bias changed*",
            "*since the recording: The source in port.py was edited.",
        ]
    )


def test_fixtures_of_the_baseline_are_not_set_up_and_unrecorded_checks_are_skipped(project):
    project.start("").write(
        "conftest.py",
        "import pytest, original, port\n"
        "baseline_model = pytest.fixture(original.build, name='baseline_model')\n"
        "target_model = pytest.fixture(port.build, name='target_model')\n",
    )
    project.run(RECORD)
    project.edit("original.py", "torch.manual_seed(0)", "raise SystemExit")
    assert project.run(RECORDED)["verdict"] == "pass"
    project.edit(
        "test_it.py",
        "accuracy.compare(X)",
        "accuracy.operator(np.tanh, X)",
    )
    assert "a live baseline" in project.run(RECORDED)["skip_reason"]
    assert project.result.ret == 1


def test_recording_does_not_pass_a_wrong_target_or_one_that_is_absent(project):
    assert project.start().edit("port.py", "1.702", "1.5").run(RECORD)["verdict"] == "fail"
    assert project.manifest.exists()
    project.edit("test_it.py", "compare(X)", "compare(X)\n    accuracy.compare(2 * X)")
    test = project.write("port.py", "import a_framework_that_is_absent").run(RECORD)
    assert (test["verdict"], project.result.ret) == ("skip", 0)
    assert "the target was not run" in test["skip_reason"]
    assert "1 recorded, 1 unchanged" in project.output


def test_a_stale_recording_is_an_error(project):
    project.start().run(RECORD)
    for old, new, words in [
        ("compare(X)", "compare(X + 1)", "the input args.0 has other values"),
        ("compare(X)", "compare(X[:2])", "was float32[3, 5, 16] and is now float32[2, 5, 16]"),
        ("compare(X)", "compare(X, scale=2.0)", "the test gives args.0, scale"),
        ("accuracy(baseline", "accuracy(dtype='float64', baseline", "dtype=None"),
        ("accuracy(baseline", "accuracy(weights='random', baseline", "weights='random'"),
    ]:
        test = project.start().edit("test_it.py", old, new).run(RECORDED)
        assert test["verdict"] == "error"
        assert "is stale" in test["problem"]["message"]
        assert words in test["problem"]["message"]


def test_a_targets_own_past_does_not_stand_in_for_a_baseline_that_is_added_later(project):
    project.start(ONE).run(RECORD)
    assert "made from the target" in project.start().run(RECORDED)["problem"]["message"]


def test_a_baseline_recorded_before_its_port_exists_keeps_its_source_from_fixes(project):
    project.start('baseline="original:build"').run(RECORD)
    assert project.start().run(RECORDED)["verdict"] == "pass"
    project.write("port.py", "from original import build").edit("original.py", "1.702", "1.5")
    (cause,) = standing(project.run(RECORDED))
    assert [edit["baseline_runs_file"] for edit in cause["fix"]["edits"]] == [True]


def test_inputs_that_differ_by_a_rounding_or_are_withheld_are_not_stale(project):
    project.start().run(RECORD)
    project.edit("test_it.py", "compare(X)", "compare(np.nextafter(X, 9, dtype='f'))")
    assert project.run(RECORDED)["verdict"] == "pass"
    project.edit("test_it.py", "np.nextafter(X, 9, dtype='f')", "Pair(None, X + 1)")
    assert standing(project.run(RECORDED))[0]["domain"] == "data"


def test_a_missing_or_damaged_recording_is_an_error_that_says_so(project):
    assert "is missing" in project.start().run(RECORDED)["problem"]["message"]
    project.run(RECORD)
    pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n"
    manifest, tensors = project.manifest, next(project.manifest.parent.glob("weights-*"))
    whole = project.stored()
    for path, damage, words in [
        (tensors, lambda content: content[:-9], "is truncated"),
        (tensors, lambda content: content[:-1] + b"?", "is damaged"),
        (tensors, lambda _: pointer, "Git LFS pointer"),
        (manifest, lambda _: pointer, "Git LFS pointer"),
        (manifest, lambda content: content[:-9], "is truncated"),
    ]:
        path.write_bytes(damage(whole[path]))
        test = project.run(RECORDED)
        assert (test["verdict"], words in test["problem"]["message"]) == ("error", True)
        path.write_bytes(whole[path])
    tensors.write_bytes(pointer)
    project.run(RECORD)
    assert project.stored() == whole
    project.edit(MANIFEST, "format: 2", "format: 3")
    for flag in (RECORDED, RECORD):
        assert "Upgrade pytest-accuracy" in project.run(flag)["problem"]["message"]


def test_recording_again_changes_no_byte_unless_a_result_moved(project):
    project.start(ONE).run(RECORD)
    first = project.stored()
    assert os.fsencode(project.path) not in b"".join(first.values())
    project.manifest.unlink()
    project.run(RECORD)
    project.edit("port.py", "import torch\n", "# A comment.\nimport torch\n").run(RECORD)
    assert project.stored() == first
    assert "1 unchanged" in project.output

    project.edit("port.py", "eps=1e-5", "eps=1e-3").run(RECORD)
    project.result.stdout.fnmatch_lines(
        [
            f"replaced {MANIFEST}",
            "  eps was 1e-05 and is now 0.001 in blocks.*.norm (2 layers).",
            "  The source in port.py was edited.",
            "  The values first differ at the output of blocks.0.norm *",
            "  The old one is kept as out/replaced/test_it/test_net.compare.yaml.",
        ]
    )
    assert len(project.stored()) == len(first)
    cause, *_ = standing(project.compare("out/replaced", "baselines"))
    assert cause["summary"] == "LayerNorm has eps=0.001; the baseline's LayerNorm has eps=1e-5."


def test_tests_share_weights_and_those_that_are_gone_leave_unused_recordings(project):
    cases = "@pytest.mark.parametrize('k', ['a/B', 'a/b'])\n@pytest.mark.accuracy"
    project.start(ONE).edit("test_it.py", "@pytest.mark.accuracy", cases)
    project.edit("test_it.py", "(accuracy)", "(accuracy, k)").edit(
        "test_it.py", "(X)", "(X / ord(k[2]))"
    )
    project.run(RECORD)
    kinds = sorted(path.name.partition("-")[0] for path in project.manifest.parent.iterdir())
    assert kinds == ["test_net", "test_net", "values", "values", "weights"]
    for selection in (["test_it.py::test_net[a/B]"], ["--deselect=test_it.py::test_net[a/B]"]):
        project.run(RECORDED, *selection)
        assert "unused recording" not in project.output
    project.edit("test_it.py", "'a/B', ", "").run(RECORDED)
    project.result.stdout.fnmatch_lines(
        ["1 unused recording*", "  baselines/test_it/test_net-a-b-*"]
    )
    next(project.path / x.strip() for x in project.result.outlines if x.endswith(".yaml")).unlink()
    project.run(RECORD)
    assert len(list(project.manifest.parent.iterdir())) == 3


def test_a_compact_recording_is_small_and_names_the_first_layer_that_differs(project):
    project.start().edit("test_it.py", "(3, 5, 16)", "(30, 500, 16)").run(RECORD, COMPACT)
    assert sum(map(len, project.stored().values())) < 30_000
    project.edit("port.py", "x + update * gate", "x + update / (1 / gate)")
    assert project.run(RECORDED)["verdict"] == "pass"
    one_token = "update[7, 9] *= 1.1\n        gate ="
    test = project.edit("port.py", "gate =", one_token).run(RECORDED)
    assert test["first_divergence"]["module"] == "blocks.0"
    assert [cause["status"] for cause in test["root_causes"]] == ["suspected"]
    assert "needs a live baseline: Isolating each layer" in project.output
    project.edit("test_it.py", "accuracy(baseline", "accuracy(weights='copy', baseline")
    assert "holds none" in project.run(RECORDED)["problem"]["message"]


def test_a_compact_recording_allows_accepted_gaps_and_cannot_judge_past_ignored_ones(
    project,
):
    project.start().run(RECORD, COMPACT)
    project.edit("port.py", "16, eps=1e-5", "16, eps=1e-4")
    assert project.run(RECORDED, "-oaccuracy_accept=*.norm=1e-3")["verdict"] == "pass"
    assert project.run(RECORDED, "-oaccuracy_accept=*.norm=1e-5")["verdict"] == "fail"
    assert project.run(RECORDED, "-oaccuracy_ignore=*.norm")["verdict"] == "error"


def test_what_moved_is_shown_though_the_target_then_crashes(project):
    project.start().run(RECORD)
    project.edit("original.py", "1.702", "1.5").edit("port.py", "1.702", "None")
    assert project.run(RECORD)["verdict"] == "error"
    assert "The values first differ at the output of blocks.0 " in project.output


def test_a_16_bit_target_is_judged_by_the_floors_recorded_for_its_type(project):
    project.start().run(RECORD)
    project.edit("test_it.py", "accuracy(base", "accuracy(dtype=Pair(None, 'bfloat16'), base")
    check = project.run(RECORDED)["checks"][0]
    assert check["verdict"] == "pass"
    assert any("baseline in bfloat16" in line for line in check["recording"]["needed_live"])
    test = project.edit("port.py", "1.702", "0.5").run(RECORDED)
    assert standing(test)[0]["source"] == "port.py:13"


def test_a_metric_is_held_to_its_recording(project):
    project.write(
        "test_it.py",
        "def test_f1(accuracy): accuracy.metric('accuracy', {'all': [1] * 40, 'few': 0.5})",
    )
    project.run(RECORD)
    assert "accuracy/few: 0.5" in next(project.path.glob("baselines/*/*.yaml")).read_text()
    assert project.run()["verdict"] == "pass"
    assert project.edit("test_it.py", "[1] * 40", "[1, 0] * 20").run()["verdict"] == "fail"
    project.run(RECORD)
    assert "accuracy/all was 1 and is now 0.5; 20 of 40 samples changed." in project.output
    assert project.compare("out/replaced", "baselines")["verdict"] == "fail"
    assert "stale" in project.edit("test_it.py", "* 20", "* 21").run()["problem"]["message"]


def test_the_manuals_example_records_and_compares(project):
    page = (ROOT / "docs/recordings.md").read_text(encoding="utf-8")
    project.start().write("test_it.py", re.search(r"```python\n(.*?)```", page, re.S)[1])
    for command in re.findall(r"^pytest (--\S+)", page, re.M)[:2]:
        assert project.run(command)["verdict"] == "pass"
    assert project.manifest.exists()


def test_a_run_that_records_nothing_fails(project):
    project.write("test_it.py", "def test_plain(): assert True").run(RECORD)
    assert (project.result.ret, "Nothing was recorded" in project.output) == (1, True)
    assert project.pytester.runpytest_inprocess(RECORD, RECORDED).ret == pytest.ExitCode.USAGE_ERROR
