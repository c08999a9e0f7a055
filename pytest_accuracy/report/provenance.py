"""What identifies a run: its id, time, command, commit and versions."""

from __future__ import annotations

import platform
import re
import secrets
import shlex
import subprocess
from collections.abc import Iterator, Sequence
from datetime import datetime, timezone
from importlib import metadata
from pathlib import Path

from pytest_accuracy.results.report import Run

PACKAGES = ("pytest-accuracy", "pytest", "numpy")
SECRET_OPTION = re.compile(r"--([\w-]*[-_])?(token|password|secret|key)", re.IGNORECASE)


def start_run(command: Sequence[str], root: Path | None = None) -> Run:
    root = root or Path.cwd()
    commit = _git(root, "rev-parse", "HEAD")
    return Run(
        id=secrets.token_hex(4),
        started=datetime.now(timezone.utc).isoformat(timespec="seconds"),
        command=shlex.join(_without_secrets(command)),
        git_commit=commit,
        git_dirty=bool(commit and _git(root, "status", "--porcelain", "--untracked-files=no")),
        versions=_tool_versions(),
    )


def _without_secrets(command: Sequence[str]) -> Iterator[str]:
    """Reports are published, and another plugin's option may carry a credential."""
    for before, argument in zip(["", *command], command, strict=False):
        option, equals, _ = argument.partition("=")
        if SECRET_OPTION.fullmatch(before):
            yield "REDACTED"
        else:
            yield f"{option}=REDACTED" if equals and SECRET_OPTION.fullmatch(option) else argument


def _tool_versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "platform": platform.platform()}
    for package in PACKAGES:
        try:
            versions[package] = metadata.version(package)
        except metadata.PackageNotFoundError:
            versions[package] = "not installed"
    return versions


def _git(root: Path, *arguments: str) -> str | None:
    command = ["git", "--no-optional-locks", *arguments]
    try:
        output = subprocess.check_output(command, cwd=root, stderr=subprocess.DEVNULL, timeout=10)
    except (OSError, subprocess.SubprocessError):
        return None  # A project need not be in git.
    return output.decode(errors="replace").strip()
