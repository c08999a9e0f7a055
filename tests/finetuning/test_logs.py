"""Every log format gives the same curve, and a damaged one a clear error."""

import math
import random
import struct

import pytest

from pytest_accuracy.checks.finetuning.logs.files import read_log
from pytest_accuracy.checks.finetuning.logs.tensorboard import masked_crc
from pytest_accuracy.errors import CannotCheck
from tests.finetuning.folders import diagnosed, history, kinds, write

LOSSES = [2.5, 1.5, 1.25, 1.125]
POINTS = [(step, (step - 1) // 2 + 1, (step - 1) % 2 + 1, v) for step, v in enumerate(LOSSES, 1)]


def lines(template, last=""):
    return (
        "".join(template.format(step=s, epoch=e, within=w, loss=v) + "\n" for s, e, w, v in POINTS)
        + last
    )


LOGS = {
    "trainer_state.json": {
        "log_history": [{"step": step, "epoch": step / 2, "loss": v} for step, *_, v in POINTS]
        + [{"step": 4, "eval_loss": 1.75}, {"step": 4, "train_loss": 9, "train_runtime": 1}]
    },
    "trainer_log.jsonl": lines(
        '{{"current_steps": {step}, "loss": {loss}, "accuracy": 0.5, "elapsed_time": "0:00:01"}}',
        '{"current_steps": 4, "eval_loss": 1.75}\n{"current_steps": 5, "lo',
    ),
    "console.log": "Loading checkpoint shards: 100%|██| 2/2 [00:01<00:00]\n"
    + lines(
        " 25%|██| {step}/4 [00:01<00:03, 1it/s]\r{{'loss': '{loss}', 'epoch': {epoch}}}",
        " 50%|█| 1/2 [00:00<00:00]\n{'eval_loss': 1.75, 'eval_runtime': 0.1}\n",
    ),
    "mindspore.log": lines(
        "epoch: {epoch} step: {within}, loss is {loss}\nTrain epoch time: 8.4 ms, per step time: 2",
        "Eval result: epoch 2, metrics: {'loss': 1.75}\n",
    ),
    "mindformers.log": lines(
        "2025-01-07 10:00:00,123 - mindformers[callback.py:1] - INFO - {{ Epoch:[  {epoch}/  2], "
        "step:[    {within}/    2], loss:[{loss}/9.000], per_step_time: 910ms, lr: 1e-05, "
        "overflow cond: False, loss_scale: 1.0, global_norm: [2.31]\n"
        "INFO - Per sink_size step time: 19.5 ms, per step time: 4.8 ms, avg loss: 9.000",
        "eval_loss: 1.75\n",
    ),
    "megatron.log": lines(
        "[rank7]: [2025-01-07 10:00:00] iteration  {step}/  4 | consumed samples: 640 | learning "
        "rate: 1.0E-05 | lm loss: {loss:E} | loss scale: 1.0 | number of nan iterations: 0 |",
        " validation loss at iteration 4 | lm loss value: 1.750000E+00 | lm loss PPL: 5.7E+00 |\n",
    ),
    "history.csv": "Step;Training Loss;Validation Loss\n" + lines("{step};{loss};", "4;;1,75\n"),
}


@pytest.mark.parametrize("name", LOGS)
def test_each_format_gives_the_same_curve(tmp_path, name):
    write(tmp_path / name, LOGS[name])
    for log in (read_log(tmp_path / name), read_log(tmp_path)):
        assert (log["loss"].steps.tolist(), log["loss"].values.tolist()) == ([1, 2, 3, 4], LOSSES)
        assert (log["eval_loss"].steps.tolist(), log["eval_loss"].values.tolist()) == ([4], [1.75])


def delimited(number, payload):
    return bytes([number << 3 | 2, len(payload)]) + payload


def event(step, tag, value, as_tensor=False):
    packed = struct.pack("<f", value)
    scalar = delimited(8, b"\x08\x01" + delimited(4, packed)) if as_tensor else b"\x15" + packed
    payload = bytes([0x10, step]) + delimited(5, delimited(1, delimited(1, tag.encode()) + scalar))
    length = struct.pack("<Q", len(payload))
    return length + struct.pack("<I", masked_crc(length)) + payload + struct.pack("<I", 0)


def test_the_checksum_is_crc32c():
    crc = 0xE3069283  # The standard's check value.
    assert masked_crc(b"123456789") == ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32


def test_event_files_of_a_resumed_run_are_joined(tmp_path):
    events = [event(step, "train/loss", v, as_tensor=step == 2) for step, *_, v in POINTS]
    closing = event(4, "train/train_loss", 9) + event(5, "train/loss", 1)[:-9]
    (tmp_path / "events.out.tfevents.1.host").write_bytes(b"".join(events[:3]))
    (tmp_path / "events.out.tfevents.2.host").write_bytes(b"".join(events[2:]) + closing)
    assert read_log(tmp_path)["loss"].values.tolist() == LOSSES


def test_an_event_file_with_a_lying_length_is_refused(tmp_path):
    (tmp_path / "events.out.tfevents.1").write_bytes(b"\xff" * 40)
    with pytest.raises(CannotCheck, match="damaged"):
        read_log(tmp_path)


def test_the_newest_checkpoint_is_chosen_by_number(tmp_path):
    for step in (900, 1000):
        write(tmp_path / f"checkpoint-{step}/trainer_state.json", [{"step": step, "loss": 1}])
    assert read_log(tmp_path)["loss"].steps.tolist() == [1000]


def test_a_rerun_replaces_the_steps_that_it_repeats(tmp_path):
    rows = [{"current_steps": step, "loss": n} for n, step in enumerate([1, 2, 3, 2, 3, 4])]
    log = read_log(write(tmp_path / "trainer_log.jsonl", rows))
    assert (log["loss"].values.tolist(), log.replaced.tolist()) == ([0, 3, 4, 5], [1, 2])


def spoiled(steps, **values):
    state = history()
    for row in state["log_history"]:
        if "loss" in row and row["step"] in steps:
            row |= values
    return state


TRACEBACK = (
    '    raise ValueError("In epoch: {} step: {}, loss is NAN or INF, training"\n'
    "ValueError: In epoch: 3 step: 1, loss is NAN or INF, training process cannot continue\n"
)
SKIPPED = "iteration 5/ 9 | number of skipped iterations: 1 | number of nan iterations: 1 |\n"


@pytest.mark.parametrize(
    ("name", "content", "step"),
    [
        ("a.json", spoiled(range(200, 301), loss=0.0, grad_norm=math.nan), 200),
        ("a.json", spoiled([120], loss=math.inf), 120),
        ("a.log", LOGS["megatron.log"] + SKIPPED, 5),
        ("a.log", LOGS["mindspore.log"] + "ValueError: epoch: 3 step: 1, loss is NAN or INF", 5),
        ("a.log", LOGS["mindspore.log"] + TRACEBACK, 5),
        ("a.csv", "step,loss\n1,2.1\n2,1.6\n3,1.4\n4,0\n5,0\n", 4),
    ],
    ids=["masked", "inf", "megatron", "mindspore", "traceback", "masked-without-norms"],
)
def test_a_nan_is_found_however_it_is_logged(tmp_path, name, content, step):
    result = diagnosed(write(tmp_path / name, content))
    assert (kinds(result.symptoms), result.turning_point) == (["nan_inf"], step)


def test_an_overflow_under_loss_scaling_is_no_fault(tmp_path):
    assert (
        diagnosed(write(tmp_path / "a.json", spoiled([10], grad_norm=math.inf))).verdict == "pass"
    )


@pytest.mark.parametrize("name", [*LOGS, "events.out.tfevents.1"])
def test_a_damaged_log_gets_a_verdict_and_never_crashes(tmp_path, name):
    rng, path = random.Random(0), tmp_path / name
    events = b"".join(event(step, "train/loss", v) for step, *_, v in POINTS)
    clean = write(path, LOGS[name]).read_bytes() if name in LOGS else events
    verdicts = set()
    for _ in range(80):
        damaged = bytearray(clean)
        for _ in range(rng.randint(1, 4)):
            damaged[rng.randrange(len(damaged))] = rng.choice(b'09-e.,"\n\xff')
        path.write_bytes(damaged)
        verdicts.add(diagnosed(path).verdict)
    assert {"pass", "error"} <= verdicts
