"""What fix mode will not edit, though it has consent. The diagnoses are of real models."""

import pytest

from tests.fix.projects import FIX, TEST, WRONG_EPS, model

pytest.importorskip("pytest_accuracy.runtimes.torch.runtime", exc_type=ImportError)
WITH_LAST_NORM = {
    "more": "self.last = nn.LayerNorm(8, eps=1e-2)",
    "forward": "self.last(self.down(self.act(self.norm(self.up(x)))))",
}


def left_alone(port, status, reason, *arguments):
    before = port.sources()
    result = port.run(*FIX, *arguments)
    assert (port.fix["status"], result.ret) == (status, 1)
    assert reason in port.fix["reason"] and port.fix["reason"] in result.stdout.str()
    assert port.sources() == before
    assert not (port.out / "fix.patch").exists()
    return " ".join(port.fix["next_steps"])


def test_a_file_that_holds_both_models(port):
    both = model(norm=WRONG_EPS) + model().replace("Net", "Right").replace("build", "right")
    port.files(port=both, test_port=TEST.replace("reference:build", "port:right"))
    assert "At port.py:" in left_alone(port, "refused", "The baseline runs port.py too")


def test_a_function_that_both_models_call(port):
    port.files(common="def weigh(x):\n    return x.softmax(dim=0)\n")
    right = {"top": "from common import weigh", "forward": "self.down(weigh(self.up(x).T).T)"}
    port.of_torch(right, forward="self.down(weigh(self.up(x)))")
    shared = (port.path / "common.py").read_bytes()
    port.run(*FIX)
    assert port.fix["status"] == "applied"  # In the port's own call.
    assert (port.path / "common.py").read_bytes() == shared


def test_a_file_that_both_models_call_into(port):
    weigh = "def {}(x):\n    return x.softmax(dim={})\n"
    port.files(common=weigh.format("by_row", 1) + weigh.format("by_column", 0))
    right = {"top": "from common import *", "forward": "self.down(by_row(self.up(x)))"}
    port.of_torch(right, forward="self.down(by_column(self.up(x)))")
    left_alone(port, "refused", "The baseline runs common.py too")


@pytest.mark.parametrize(
    ("folder", "reason"),
    [
        ("elsewhere", "outside the project"),
        ("project/.venv/lib/site-packages", "installed package"),
    ],
)
def test_a_file_that_is_not_the_projects(port, folder, reason):
    wrong = model(norm=WRONG_EPS)
    files = {
        f"{folder}/port.py": wrong,
        "project/reference.py": model(),
        "project/test_it.py": TEST,
    }
    files["project/port.py"] = wrong  # A copy, which is not the one that runs.
    files["project/pytest.ini"] = f"[pytest]\npythonpath = ../{folder} .\n"
    for name, text in files.items():
        (port.path / name).parent.mkdir(parents=True, exist_ok=True)
        (port.path / name).write_text(text, encoding="utf-8")
    left_alone(port, "refused", reason, "project", "--import-mode=append", "--accuracy-out=out")


def test_a_link_that_leads_out_of_the_project(port, tmp_path):
    port.of_torch(norm=WRONG_EPS)
    (port.path / "port.py").rename(tmp_path / "port.py")
    (port.path / "port.py").symlink_to(tmp_path / "port.py")
    left_alone(port, "refused", "outside the project")


def test_a_file_that_changed_since_the_diagnosis(port):
    port.of_torch(norm=WRONG_EPS)
    port.files(test_zz="def test_edit():\n    with open('port.py', 'a') as f: f.write('# mine')")
    port.run(*FIX)
    assert "port.py has changed since the diagnosis" in port.fix["reason"]
    assert (port.fix["status"], port.source) == ("refused", model(norm=WRONG_EPS) + "# mine")


def test_a_read_only_file(port):
    (port.of_torch(norm=WRONG_EPS).path / "port.py").chmod(0o444)
    left_alone(port, "refused", "read-only")


def test_a_line_that_also_builds_a_right_layer(port):
    helper = "def norm(width):\n    return nn.LayerNorm(width, eps=1e-2)"
    port.of_torch(WITH_LAST_NORM, top=helper, norm="norm(16)", more="self.last = norm(8)")
    left_alone(port, "refused", "port.py:4 also builds last")


def test_wrong_weights_in_a_model_that_the_check_rounds_get_steps(port):
    mistake = "model.mix.weight.data = model.mix.weight.data.T.clone()\n    return model.eval()"
    port.of_torch({"more": "self.mix = nn.Linear(8, 8)", "forward": "self.mix(x)"}, last=mistake)
    steps = left_alone(port, "by_hand", "never overwrites a checkpoint", "-oaccuracy_dtype=float16")
    assert all(words in steps for words in ("transpose", "accuracy.convert", "mix.weight["))


def test_a_value_that_the_call_does_not_show_is_left_to_the_user(port):
    port.of_torch(top="OPTIONS = {'eps': 1e-2}", norm="nn.LayerNorm(16, **OPTIONS)")
    assert "eps=1e-5" in left_alone(port, "by_hand", "No edit is known to be safe")


def test_a_cause_that_is_only_suspected(port):
    port.of_torch(norm=WRONG_EPS)
    left_alone(port, "by_hand", "No experiment has validated", "-oaccuracy_experiments=0")
