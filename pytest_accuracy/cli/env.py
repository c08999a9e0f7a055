"""Print the versions, devices and switches that a check would run with."""

from __future__ import annotations

import argparse
from typing import Any

from pytest_accuracy.cli import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(options: argparse.Namespace) -> int:
    import msgspec

    from pytest_accuracy.report.provenance import start_run
    from pytest_accuracy.report.storage import to_json
    from pytest_accuracy.runtimes.registry import describe_installed

    here = start_run(options.command_line)
    context = {
        "versions": here.versions,
        "git_commit": here.git_commit,
        "runtimes": {
            name: {"unavailable": found} if isinstance(found, str) else msgspec.to_builtins(found)
            for name, found in describe_installed().items()
        },
    }
    if options.json:
        show(to_json(context).decode(), end="")
    else:
        _print(context, "")
    return 0


def _print(values: dict[str, Any], indent: str) -> None:
    for name, value in values.items():
        if value in (None, "", [], {}):
            continue
        if isinstance(value, dict):
            show(f"{indent}{name}:")
            _print(value, indent + "  ")
        else:
            show(f"{indent}{name}: {', '.join(value) if isinstance(value, list) else value}")
