"""Check that comparisons work on a device: right models pass and planted faults are found."""

from __future__ import annotations

import argparse
import textwrap

from pytest_accuracy.cli import FAILED, PASSED, show
from pytest_accuracy.messages import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runtime", help="such as torch_npu, torch:cuda:1 or mindspore:Ascend")
    parser.add_argument("--baseline", help="the runtime to compare it with (default: torch:cpu)")


def run(options: argparse.Namespace) -> int:
    from pytest_accuracy.checks.forward.qualification import qualify
    from pytest_accuracy.runtimes import registry

    status = PASSED
    for probe in qualify(options.runtime, options.baseline):
        show(f"{'FAILED' if probe.failure else 'ok':7}{probe.name}")
        for note in probe.notes:
            show(textwrap.indent(note, " " * 9))
        if probe.failure:
            show(textwrap.indent(probe.failure, " " * 9))
            status = FAILED
    found = registry.named(options.runtime).environment()
    show(say("cli.qualified" if status == PASSED else "cli.not_qualified", runtime=found.runtime))
    for name, value in (found.versions | found.switches).items():
        show(f"  {name}: {value}")
    return status
