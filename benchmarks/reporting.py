"""Measures what an unused plugin adds to pytest's start, and the page of a very large model.

Run it from the project's root: python -m benchmarks.reporting
"""

from __future__ import annotations

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import sync_playwright

from pytest_accuracy.report import write_reports
from tests.report.samples import failing, report

STARTS = 60
LOADS = 5
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def cpu_of_a_run(folder: Path, *arguments: str) -> float:
    """CPU time, since other work on the machine moves it less than it moves the clock."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    command = [sys.executable, "-m", "pytest", *arguments]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure_start(folder: Path) -> None:
    (folder / "test_nothing.py").write_text("def test_nothing(): pass\n")
    off = "-p", "no:pytest_accuracy.plugin"
    added, plain = [], []
    for _ in range(STARTS):  # Off, on, on, off: a machine that speeds up or slows favours neither.
        first, *loaded, last = (cpu_of_a_run(folder, *flags) for flags in (off, (), (), off))
        added.append(1000 * (sum(loaded) - first - last) / 2)
        plain.append(1000 * first)
    low, middle, high = quantiles(added)
    print(
        f"unused plugin: {middle:+.0f} ms on pytest's {median(plain):.0f} ms "
        f"(quartiles {low:+.0f} and {high:+.0f})"
    )


def measure_page(folder: Path) -> None:
    check = failing(blocks=1000)
    started = time.process_time()
    path = write_reports(report(test_large=check), folder)
    written = time.process_time() - started
    loads, busy = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(LOADS):
            page = browser.new_page()
            devtools = page.context.new_cdp_session(page)
            devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
            started = time.perf_counter()
            page.goto(path.as_uri())
            page.evaluate(PAINTED)
            loads.append(time.perf_counter() - started)
            metrics = devtools.send("Performance.getMetrics")["metrics"]
            busy += [metric["value"] for metric in metrics if metric["name"] == "TaskDuration"]
            page.close()
    print(
        f"{len(check.layers):,} calls: {path.stat().st_size / 1e6:.1f} MB, "
        f"written in {written:.1f} s of CPU, opens in {median(loads):.1f} s "
        f"({median(busy):.1f} s of the page's CPU)"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        measure_start(Path(temporary))
        measure_page(Path(temporary))
