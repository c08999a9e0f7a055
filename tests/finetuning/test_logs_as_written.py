"""Logs as people print and export them give the right curve, and no pass without evidence."""

import json
import math

import pytest

from pytest_accuracy.checks.finetuning.logs.files import read_log
from pytest_accuracy.cli import main
from tests.finetuning.folders import write

STEPS = list(range(10, 301, 10))
LOSSES = [round(2 * math.exp(-step / 80) + 0.3, 3) for step in STEPS]


def printed(line, head="", losses=LOSSES, steps=STEPS):
    """`e` is the epoch, of 100 steps, and `w` the step within it."""
    points = zip(steps, losses, strict=False)
    lines = (line.format(s=s, v=v, e=(s - 1) // 100 + 1, w=(s - 1) % 100 + 1) for s, v in points)
    return head + "\n".join(lines) + "\n"


@pytest.fixture
def compare(tmp_path, capsys):
    def run(suffix, baseline, target, *flags):
        paths = [write(tmp_path / f"{n}.{suffix}", t) for n, t in (("a", baseline), ("b", target))]
        code = main(["compare", *map(str, paths), "--out", str(tmp_path / "out"), *flags])
        return code, "".join(capsys.readouterr())

    return run


FORMS = {
    "plain.log": printed("iter {s}: loss {v}, time 12ms"),
    "coloured.log": printed("\x1b[32mstep: {s}\x1b[0m \x1b[33mloss: {v}\x1b[0m"),
    "epochs.log": printed("Epoch [{e}/3], Step [{w}/100], Loss: {v}"),
    "brackets.log": printed(
        "01/02 10:00:00 INFO Epoch(train) [{e}][{w}/100] loss: {v} loss_cls: 1"
    ),
    "meters.log": printed("Epoch: [{e}][{w:4}/100]\tTime 0.5 (0.6)\tLoss {v:.4e} (7.0e+00)"),
    "no-epoch.log": printed("batch {w} loss {v}"),
    "bar.log": printed("\r 5%|█| {s}/300 [00:01, loss=9]\r 5%|█| {s}/300 [00:01<00:02, loss={v}]"),
    "tensor.log": printed("step {s} loss tensor({v}, device='cuda:0', grad_fn=<NllLossBackward0>)"),
    "unnamed.log": printed("{s} tensor({v}, grad_fn=<MseLossBackward0>)"),
    "mindspore.log": printed("step: {s}, loss: Tensor(shape=[], dtype=Float32, value= {v})"),
    "sentence.log": printed(
        "Loss after iteration {s}: {v}", "Namespace(loss=None, loss_weight=2)\n"
    ),
    "block.log": printed("Step {s}\n  Loss: {v}\n  best loss: inf"),
    "ranks.log": printed("[rank0] step {s} loss {v}\n[rank1] step {s} loss {v}"),
    "chinese.log": printed("第{s}步，損失：{v}"),
    "commas.log": printed("step {s} loss {v:.3f}").replace(".", ","),
    "table.txt": printed("{s:6} {v:10} 0.001", "  step       loss    lr\n"),
    "table.md": printed("| {s} | {v} | |", "| Step | Training Loss | Validation Loss |\n|-|-|-|\n"),
    "commas.csv": printed("{s};{v:.3f}", "Step;Loss\n").replace(".", ","),
    "chart.csv": printed(
        "1{s},{s},{v},9", "Step,train/global_step,test-3 - train/loss,test-3 - train/loss__MAX\n"
    ),
    "long.csv": printed("lr,0.1,{s}\ntrain_loss,{v},{s}", "key,value,step\n"),
    "phases.csv": printed("{s},train,{v}\n{s},val,9", "step,phase,loss\n"),
    "sorted.csv": printed(
        "{s},{v}", "step,loss\n", LOSSES[1::2] + LOSSES[::2], STEPS[1::2] + STEPS[::2]
    ),
    "lines.json": printed('{{"iter": {s}, "metrics": {{"loss": {v}}}}}'),
    "lists.json": json.dumps({"steps": STEPS, "train_losses": LOSSES, "val_losses": [1, 1, 1]}),
}


@pytest.mark.parametrize("name", FORMS)
def test_each_way_of_writing_gives_the_same_curve(tmp_path, name):
    loss = read_log(write(tmp_path / name, FORMS[name]))["loss"]
    assert (loss.steps.tolist(), loss.values.tolist()) == (STEPS, LOSSES)


def test_a_line_says_which_split_each_figure_is_of(tmp_path):
    line = "Epoch {s} | Train Loss: {v} Acc: 90% | Val Loss: 2 Acc: 3/4"
    log = read_log(write(tmp_path / "a.log", printed(line)))
    last = {name: log[name].values[-1] for name in ("train_accuracy", "eval_loss", "eval_accuracy")}
    assert last == {"train_accuracy": 0.9, "eval_loss": 2, "eval_accuracy": 0.75}


EVALUATION = "\r 0%|  | 0/8 [00:00<?, ?it/s]\r100%|##| 8/8 [00:00<00:00]\n{'eval_loss': 3}\n"
BAR, LOSS = "\r 5%|# | {s}/300 [00:01<00:02]", "\n{{'loss': {v}, 'epoch': 0.5}}\n"


@pytest.mark.parametrize(
    "line", [BAR + LOSS, "\r 5%|# | 1/300 [00:01<00:02]" + LOSS + BAR], ids=["ahead", "lagging"]
)
def test_the_trainers_steps_are_those_of_its_own_bar(tmp_path, line):
    log = read_log(write(tmp_path / "a.log", printed(line, EVALUATION)))
    assert (log["loss"].steps.tolist(), log["eval_loss"].steps.tolist()) == (STEPS, [0])


@pytest.mark.parametrize("kept", [1, 15, 29])
@pytest.mark.parametrize(
    ("suffix", "head", "line", "blank"),
    [
        ("csv", "step,loss,lr\n", "{s},{v},0.1", ""),
        ("csv", "step,loss,lr\n", "{s},{v},0.1\n{s}.5,,0.1", ""),
        ("csv", "step,loss,val_loss\n", "{s},{v},\n{s},,1", "n/a"),
        ("jsonl", "", '{{"step": {s}, "loss": {v}}}', "null"),
        ("log", "", "step {s} loss: {v}, lr: 0.1", ""),
        ("log", "", "step {s} loss {v}", "None"),
    ],
)
def test_a_loss_that_turns_blank_is_not_finite(compare, suffix, head, line, blank, kept):
    whole = printed(line, head)
    code, text = compare(suffix, whole, printed(line, head, LOSSES[:kept] + [blank] * 30))
    assert (code, "NaN or Inf" in text) == (1, True)
    assert compare(suffix, whole, whole)[0] == 0


def test_evaluations_that_keep_no_rhythm_leave_no_nan_between_them(tmp_path):
    rows = "".join(f"{s},1,{1 if s in (9, 18, 28, 37, 47) else ''}\n" for s in range(1, 60))
    log = read_log(write(tmp_path / "a.csv", "step,loss,val_loss\n" + rows))
    assert log["eval_loss"].values.tolist() == [1] * 5


LINE = "step {s} loss {v}"


@pytest.mark.parametrize(
    ("target", "words"),
    [
        (printed(LINE, losses=LOSSES[:2]), "share only 2 of their 30 and 2 points"),
        (printed(LINE, losses=LOSSES[:6]), "add --until 60"),
        (printed("step 10 loss {v}"), "All 30 losses"),
        (printed("step {s} cost {v}"), "--column NAME=loss"),
    ],
    ids=["few", "short", "one-step", "unnamed"],
)
def test_too_little_in_common_is_an_error(compare, target, words):
    code, text = compare("log", printed(LINE), target)
    assert (code, words in text) == (2, True)


def test_the_options_that_the_refusals_name_settle_them(compare):
    assert compare("log", printed(LINE), printed(LINE, losses=LOSSES[:6]), "--until=60")[0] == 0
    costs = printed("step {s} cost {v}")
    assert compare("log", costs, costs, "--column=cost=loss")[0] == 0
    runs = printed("{s},{v},9", "Step,a - loss,b - loss\n")
    assert "holds several runs (a, b)" in compare("csv", runs, runs)[1]
    assert compare("csv", runs, runs.replace(",9", ",8"), "--column=a - loss=loss")[0] == 0


def test_two_runs_in_each_file_do_not_hide_the_first(compare):
    first = printed(LINE, losses=[1.1 * loss for loss in LOSSES])
    code, text = compare("log", printed(LINE) * 2, first + printed(LINE))
    assert (code, "Keep one run to a file" in text) == (2, True)


def test_a_run_says_how_it_read_and_what_it_left(compare):
    logs = (printed("{s},{v},0.9," + time, "step,train/loss,acc,time\n") for time in "12")
    code, text = compare("csv", *logs)
    assert code == 0
    assert "by step. Training loss: train/loss (30 points). Also read: acc. Skipped: time." in text
    assert "Not judged, though it differs between the logs: time." in text


@pytest.mark.parametrize("column", ["accuracy", "metrics/mAP50(B)", "g_loss"])
def test_any_score_or_further_loss_is_judged(compare, column):
    logs = (printed("{s},{v}," + value, f"step,d_loss,{column}\n") for value in ("0.9", "0.5"))
    assert compare("csv", *logs)[0] == 1


def test_a_refusal_gives_the_readers_own_reason(tmp_path, capsys):
    for name in "ab":
        (tmp_path / name).write_text("開始\n" + printed(LINE), encoding="big5")
    assert main(["compare", *(str(tmp_path / n) for n in "ab"), "--out", str(tmp_path)]) == 2
    assert "is not UTF-8 text" in capsys.readouterr().err
