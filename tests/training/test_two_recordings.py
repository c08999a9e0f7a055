"""`pytest-accuracy compare` on two recordings of training."""

import shutil

from tests.recordings.projects import ONE, RECORD, project  # noqa: F401
from tests.recordings.test_training import start


def test_a_baseline_whose_loss_is_not_finite_is_an_error(project, capsys):  # noqa: F811
    start(project, ONE).edit("port.py", 'batch["y"])', 'batch["y"]) * float("nan")').run(RECORD)
    shutil.copytree("baselines", "copy")
    project.compare("baselines", "copy")
    assert project.status == 2
    assert "not finite at step 1" in capsys.readouterr().err


def test_the_absolute_tolerance_applies_to_the_losses(project):  # noqa: F811
    start(project, ONE).run(RECORD)
    project.edit("port.py", "lr=1e-2", "lr=1.01e-2").run(RECORD)
    for tolerance, verdict in (("0,1e-9", "fail"), ("0,0.1", "pass")):
        test = project.compare("out/replaced", "baselines", "--tolerance", tolerance)
        assert test["verdict"] == verdict
