"""pytest-xdist: what the controller must know of its workers, which may share no disk with it.

Results travel on test reports. A channel of our own carries what cannot wait for one: which tests
use the plugin (in case a worker dies in one), a verdict before its diagnosis, and progress.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Generator
from functools import partial
from typing import Any

import pytest

THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def register(config: pytest.Config) -> None:
    if "accuracy_channel" in getattr(config, "workerinput", ()):
        config.pluginmanager.register(Worker(vars(config)["workerinput"]))
    elif config.getoption("tx", None):
        config.pluginmanager.register(Workers(config))


def without_group(nodeid: str) -> str:
    """`--dist loadgroup` appends "@group" to a test's id, and pytest finds no test by that."""
    return re.sub(r"(::\w+(?:\[.*\])?)@[^\]/]*$", r"\1", nodeid)


class Worker:
    def __init__(self, given: dict[str, Any]) -> None:
        self._channel = given.pop("accuracy_channel")
        self._neighbours: int = given["accuracy_neighbours"]
        self._has_chosen_threads = any(name in os.environ for name in THREAD_VARIABLES)

    def pytest_accuracy_selected(self, nodeids: list[str]) -> None:
        self._channel.send(("selected", nodeids))
        if not self._has_chosen_threads:
            self._share_cores()

    def pytest_accuracy_progress(self, line: str) -> None:
        self._channel.send(("progress", line))

    def pytest_accuracy_diagnosing(self, nodeid: str, phase: str) -> None:
        self._channel.send(("diagnosing", {"nodeid": nodeid, "phase": phase}))

    def _share_cores(self) -> None:
        from threadpoolctl import threadpool_limits

        usable = os.sched_getaffinity(0) if sys.platform == "linux" else range(os.cpu_count() or 1)
        threads = max(len(usable) // self._neighbours, 1)
        # The variables apply to libraries that load later, and the limit to those already loaded.
        os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(threads)))
        threadpool_limits(threads)


class Workers:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._selected: list[str] = []
        self._hosts: list[str] = []
        self._has_announced = False

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self, specs: list[Any]) -> None:
        self._hosts = [_host(spec) for spec in specs]

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        channel = node.gateway.newchannel()
        channel.setcallback(partial(self._receive, node))
        node.workerinput["accuracy_channel"] = channel
        node.workerinput["accuracy_neighbours"] = self._hosts.count(_host(node.gateway.spec)) or 1

    def _receive(self, node: Any, message: tuple[str, Any]) -> None:
        """Runs in execnet's thread."""
        match message:
            case "selected", nodeids:
                self._selected = nodeids
            case "progress", line:
                self._config.hook.pytest_accuracy_progress(config=self._config, line=line)
            case "diagnosing", fields:
                self._config.hook.pytest_accuracy_diagnosing(worker=node, **fields)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self) -> None:
        if self._selected and not self._has_announced:
            self._has_announced = True
            self._config.hook.pytest_accuracy_selected(nodeids=self._selected)

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, report: pytest.TestReport) -> None:
        if report.nodeid in self._selected:
            from pytest_accuracy.messages import say

            message = say("plugin.worker_died", report=report.longrepr)
            report.longrepr, report.when = str(message), "call"
            vars(report)["accuracy_crashed"] = message

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None]:
        """A dead worker sends no teardown, and without one pytest-html drops the test."""
        yield
        if hasattr(report, "accuracy_crashed"):
            teardown = pytest.TestReport(
                report.nodeid, report.location, {}, "passed", None, "teardown", node=report.node
            )
            self._config.hook.pytest_runtest_logreport(report=teardown)


def _host(spec: Any) -> str:
    if spec.socket:
        return str(spec.socket).rpartition(":")[0]
    return str(spec.ssh or spec.via or "")
