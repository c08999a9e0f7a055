"""A training check against a recording."""

from tests.recordings.projects import ONE, RECORD, RECORDED, TWO, standing

TRAINING = """

def optimizer(model):
    return torch.optim.AdamW(model.parameters(), lr=1e-2, weight_decay=0.1)


def loss(model, batch):
    return nn.functional.mse_loss(model(batch["x"]), batch["y"])
"""
CHECK = """accuracy.train(
        [{{"x": X * step, "y": X[..., :4]}} for step in (1, 2, 3)],
        optimizer=Pair("{0}:optimizer", "port:optimizer"),
        loss=Pair("{0}:loss", "port:loss"),
    )"""


def start(project, models):
    project.start(models)
    for name in ("original.py", "port.py"):
        project.edit(name, "    return model\n", f"    return model\n{TRAINING}")
    check = CHECK.format("port" if models == ONE else "original")
    return project.edit("test_it.py", "accuracy.compare(X)", check)


def test_faults_in_the_update_and_in_backward_are_proven_from_a_recording(project):
    assert start(project, TWO).run(RECORD)["verdict"] == "pass"
    project.write("original.py", "raise SystemExit('the baseline was imported')")
    assert project.run(RECORDED)["verdict"] == "pass"

    cause, *_ = standing(project.edit("port.py", "decay=0.1", "decay=0.5").run(RECORDED))
    assert (cause["status"], cause["stage"]) == ("validated", "update")
    assert "weight_decay" in cause["summary"]

    project.edit("port.py", "decay=0.5", "decay=0.1").edit("port.py", "* gate", "* gate.detach()")
    cause, *_ = standing(project.run(RECORDED))
    assert (cause["stage"], cause["modules"][0][:6]) == ("backward", "blocks")

    test = project.edit("test_it.py", "(1, 2, 3)", "(1, 2, 4)").run(RECORDED)
    assert "stale: the input batch 3.x has other values" in test["problem"]["message"]


def test_recording_again_shows_what_moved_in_training(project):
    assert start(project, ONE).run(RECORD)["verdict"] == "pass"
    project.run(RECORD)
    assert "1 unchanged" in project.output
    project.edit("port.py", "lr=1e-2", "lr=2e-2").run(RECORD)
    project.result.stdout.fnmatch_lines(
        ["*lr was 0.01 and is now 0.02, from step 1.", "  The losses first differ at step 2*"]
    )
    test = project.compare("out/replaced", "baselines")
    assert (test["verdict"], test["first_divergence"]["step"]) == ("fail", 2)
    assert "lr was 0.01 and is now 0.02" in standing(test)[0]["summary"]


def test_two_recordings_whose_running_statistics_differ_do_not_pass(project):
    start(project, ONE).edit("port.py", "nn.LayerNorm(16, eps=1e-5)", "nn.BatchNorm1d(5)")
    project.run(RECORD)
    project.edit("port.py", "BatchNorm1d(5)", "BatchNorm1d(5, momentum=0.9)").run(RECORD)
    (cause,) = standing(project.compare("out/replaced", "baselines"))
    assert "running statistic blocks.0.norm" in cause["summary"]


def test_a_model_that_lost_precision_fails_its_own_recording(project):
    start(project, ONE).edit("port.py", '(batch["x"])', '(batch["x"].to(model.head.bias)).float()')
    project.run(RECORD)
    project.edit("port.py", "Net().eval()", "Net().eval().bfloat16()")
    assert "float32" in standing(project.run())[0]["summary"]
    project.edit("test_it.py", '"port:build"', '"port:build", dtype=Pair(None, "bfloat16")')
    assert project.run()["verdict"] == "pass"


def test_a_step_that_is_newly_under_autocast_fails_its_own_recording(project):
    start(project, ONE).run(RECORD)
    project.edit("port.py", "def loss", '@torch.autocast("cpu", torch.bfloat16)\ndef loss')
    test = project.run()
    assert (test["verdict"], standing(test)[0]["domain"]) == ("fail", "dtype")


def test_new_masks_in_backward_are_found_from_a_recording(project):
    start(project, ONE).edit("port.py", "self.norm(x)", "nn.functional.dropout(self.norm(x), 0.2)")
    project.run(RECORD)
    call = "checkpoint(self.blocks, x, use_reentrant=False, preserve_rng_state=True)"
    project.edit("port.py", "class Net", "from torch.utils.checkpoint import checkpoint\nclass Net")
    assert project.edit("port.py", "self.blocks(x)", call).run()["verdict"] == "pass"
    (cause,) = standing(project.edit("port.py", "state=True", "state=False").run())
    assert (cause["status"], cause["stage"]) == ("validated", "backward")
