import json
import os
import subprocess
import sys
import threading

import pytest

from pytest_accuracy.plugin.ranks.gathering import Gathering
from pytest_accuracy.report import write_reports
from pytest_accuracy.results.comparison import Comparison, Layer
from pytest_accuracy.results.report import Report, Run, summarise
from pytest_accuracy.runtimes.ranks import Rank, current_rank

SHARDED = """
import datetime, numpy as np, pytest, torch
import torch.distributed as dist
from torch import nn

X = np.random.default_rng(0).standard_normal((4, 8), np.float32)


class Sharded(nn.Module):
    def __init__(self, eps):
        super().__init__()
        torch.manual_seed(dist.get_rank())
        self.norm, self.part = nn.LayerNorm(8, eps), nn.Linear(8, 8)
        self.last = nn.LayerNorm(8, 1e-5)

    def forward(self, x):
        total = self.part(self.norm(x)).clone()
        dist.all_reduce(total)
        return self.last(total)


@pytest.fixture(scope="session", autouse=True)
def group():
    dist.init_process_group("gloo", timeout=datetime.timedelta(seconds=90))


def check(accuracy, eps=1e-5):
    target = (lambda: Sharded(eps).eval()) if dist.get_rank() else None
    right = lambda: Sharded(1e-5).eval()
    accuracy.using(baseline=right, target=target or right).compare(X)


def test_right(accuracy): check(accuracy)
def test_eps(accuracy): check(accuracy, eps=1e-2)
def test_after_a_diagnosis(accuracy): check(accuracy)


class Gathered(nn.Module):
    def __init__(self, shift):
        super().__init__()
        self.norm, self.shift = nn.BatchNorm1d(8), shift

    def forward(self, x):
        parts = [torch.empty_like(x), torch.empty_like(x)]
        dist.all_gather(parts, self.norm(x) + self.shift)
        return torch.cat(parts)


def test_gathered(accuracy):
    wrap = lambda shift: lambda: nn.parallel.DistributedDataParallel(Gathered(shift)).eval()
    accuracy.using(baseline=wrap(0.0), target=wrap(0.5 * dist.get_rank())).compare(X)


class Parallel(nn.Module):
    def __init__(self, scale):
        super().__init__()
        torch.manual_seed(0)
        self.up, self.down, self.scale = nn.Linear(8, 16), nn.Linear(16, 8), scale

    def forward(self, x):
        return self.down(self.up(x).relu() * self.scale)


def test_dtensor(accuracy):
    from torch.distributed.device_mesh import init_device_mesh
    from torch.distributed.tensor import parallel

    mesh = init_device_mesh("cpu", (2,))
    plan = {"up": parallel.ColwiseParallel(), "down": parallel.RowwiseParallel()}
    split = lambda scale: lambda: parallel.parallelize_module(Parallel(scale), mesh, plan).eval()
    accuracy.using(baseline=split(0.5), target=split(0.25 if dist.get_rank() else 0.5)).compare(X)
"""


def test_two_ranks_of_torchrun_give_one_report_that_names_the_first(tmp_path):
    (tmp_path / "test_sharded.py").write_text(SHARDED)
    (tmp_path / "pytest.ini").write_text("[pytest]\naccuracy_rank_wait = 120\n")
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--standalone"]
    done = subprocess.run(
        [*launcher, "--local-addr=127.0.0.1", "-m", "pytest", "-q", "-pno:cacheprovider"],
        cwd=tmp_path,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"},
        capture_output=True,
        text=True,
    )
    print(done.stdout, done.stderr)
    assert done.returncode == 1
    report = json.loads((tmp_path / "out/report.json").read_text())
    tests = {test["nodeid"].partition("::")[2]: test for test in report["tests"]}
    failed = tests.pop("test_eps (rank 1)")
    assert failed["root_causes"][0]["status"] == "validated"
    assert failed["first_divergence"]["rank"] == 1
    # The gather hands rank 1's fault to rank 0, and neither waits for the other's diagnosis.
    assert [tests.pop(f"test_gathered (rank {n})")["verdict"] for n in "01"] == ["fail"] * 2
    sharded = [tests.pop(f"test_dtensor (rank {n})") for n in "01"]
    assert sharded[1]["root_causes"][0]["status"] == "validated"
    assert [test["verdict"] for test in tests.values()] == ["pass"] * 5
    named = "Rank 1 diverges first in test_sharded.py::test_eps, at norm."
    assert [each[:21] for each in report["run"]["problems"]] == ["Rank 1 diverges first"] * 3
    assert named in done.stdout
    assert named in (tmp_path / "out/report.html").read_text()
    assert (tmp_path / "out/rank-0/report.json").is_file()


@pytest.mark.parametrize(
    ("variables", "rank"),
    [
        ({"LOCAL_RANK": "1", "RANK": "3", "WORLD_SIZE": "4"}, Rank(3, 4)),
        ({"MS_ROLE": "MS_WORKER", "RANK_ID": "1", "MS_WORKER_NUM": "2"}, Rank(1, 2)),
        ({"MS_ROLE": "MS_SCHED", "RANK_ID": "0", "MS_WORKER_NUM": "2"}, None),
        ({"LOCAL_RANK": "0", "RANK": "0", "WORLD_SIZE": "1"}, None),
        ({"RANK": "0", "WORLD_SIZE": "2"}, None),
    ],
)
def test_the_rank_comes_from_the_launchers_variables(monkeypatch, variables, rank):
    monkeypatch.setattr(os, "environ", variables)
    assert current_rank() == rank


def finish(out, number, check, seconds):
    gathering = Gathering(out, Rank(number, 2), "en")
    gathering.begin()
    report = Report(run=Run(id=str(number)), tests=[summarise("test_it", [check])])
    write_reports(report, out / f"rank-{number}")
    return gathering.finish(seconds)[1]


def test_a_rank_of_the_last_launch_does_not_stand_for_one_that_is_missing(tmp_path):
    finish(tmp_path, 1, Comparison(verdict="pass"), 0)
    (problem,) = finish(tmp_path, 0, Comparison(verdict="pass"), 0.3)
    assert "Rank 1 did not finish" in problem
    assert json.loads((tmp_path / "report.json").read_text())["run"]["status"] == "interrupted"


def test_the_first_rank_is_where_the_fault_shows_earliest(tmp_path):
    def failing(at):
        rows = [
            Layer(module=m, target_module=m, status="fault" if m in at else "ok", parent=parent)
            for m, parent in (("", None), ("block", 0), ("block.part", 1))
        ]
        return Comparison(verdict="fail", layers=rows)

    # Rank 0 gets the fault through the block's collective, though that call began first.
    other = threading.Thread(target=finish, args=(tmp_path, 0, failing(["block"]), 60))
    other.start()
    (problem,) = finish(tmp_path, 1, failing(["block", "block.part"]), 60)
    other.join()
    assert problem == "Rank 1 diverges first in test_it. 2 of 2 ranks diverge."
