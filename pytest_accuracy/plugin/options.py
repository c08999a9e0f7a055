"""The flags and the configuration keys."""

from __future__ import annotations

import json
import math
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pytest

from pytest_accuracy.errors import CannotCheck

if TYPE_CHECKING:
    from pytest_accuracy.settings import Settings

T = TypeVar("T")
LANGUAGES = ("en", "zh-TW", "zh-CN")
RUNTIMES = "torch, torch:cuda, torch_npu, mindspore or mindspore:Ascend, with an optional index"
# Each is a flag and a configuration key.
FLAGS = {
    "baseline": ("RUNTIME", f"Where the baseline runs: {RUNTIMES}; or recorded."),
    "baseline-python": ("PATH", "Another Python interpreter, under which the baseline runs."),
    "target": ("RUNTIME", f"Where the target runs: {RUNTIMES}."),
    "out": ("DIR", "The folder for the reports (default: out, under the rootdir)."),
    "recordings": ("DIR", "The folder of the recordings (default: baselines, under the rootdir)."),
    "lang": ("LANG", "The language of the HTML and Markdown reports: en, zh-TW or zh-CN."),
    "missing-kernels": (
        "ACTION",
        "For an operator that has no kernel on this device: error (the default), or borrow a "
        "stand-in and warn that the kernel went untested.",
    ),
    "diagnosis-seconds": (
        "N",
        "The most that the diagnosis of one check may take (default: 60, or 20 times the plain "
        "run if that is more). With 0, only verdicts are given.",
    ),
}
VALUES = {
    "weights": "Default for the marker's weights: check, copy or random.",
    "dtype": "Default for the marker's dtype.",
    "tolerance": "Default: auto, exact, 'rtol=1e-3 atol=1e-5', 'floors=100' or 'output=0.02'.",
    "padding": "Default for the marker's padding: auto, none, or the name of an input.",
}
SWITCHES = {
    "stateful": "Default for the marker's stateful: true or false.",
    "layers": "Default for the marker's layers: true or false.",
    "strict": "Default for --accuracy-strict: true or false.",
}
COUNTS = {
    "cases": "Default for the marker's cases: how many inputs explore derives.",
    "experiments": "The most reruns that one diagnosis may make.",
    "memory_mb": "Megabytes of captured tensors to hold in memory; the rest go to disk.",
}
LISTS = {
    "rules": "Default for the marker's rules: those that invariants checks, one a line.",
    "mapping": "Default mapping, one 'baseline path = target path' a line.",
    "ignore": "Modules to leave out, one pattern a line.",
    "accept": "Accepted gaps, one 'operator or pattern = largest error' a line.",
}
FOLDERS = {"out": "out", "recordings": "baselines"}
# [tool.pytest] refuses a number unless the key has this type, which came with pytest 8.4.
COUNT_TYPE: Any = "int" if pytest.version_tuple >= (8, 4) else "string"
SECONDS_TYPE: Any = "float" if pytest.version_tuple >= (8, 4) else "string"
OUT = pytest.StashKey[Path]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("accuracy", "compare a model with its baseline")
    for name, (metavar, text) in FLAGS.items():
        group.addoption(f"--accuracy-{name}", metavar=metavar, help=text)
        kind = SECONDS_TYPE if name.endswith("seconds") else None
        parser.addini(_key(name), f"Default for --accuracy-{name}.", type=kind, default="")
    for name, text in VALUES.items():
        parser.addini(f"accuracy_{name}", text)
    group.addoption(
        "--accuracy-strict",
        action="store_true",
        help="Fail a check that passes with a warning, unless that is about an accepted gap.",
    )
    for name, text in SWITCHES.items():
        parser.addini(f"accuracy_{name}", text, type="bool", default=None)
    for name, text in COUNTS.items():
        parser.addini(f"accuracy_{name}", text, type=COUNT_TYPE, default=None)
    for name, text in LISTS.items():
        parser.addini(f"accuracy_{name}", text, type="linelist")
    parser.addini(
        "accuracy_framework_code",
        "Files that count as a framework's, so that their callers get the blame: a pattern a line.",
        type="linelist",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    """Refuses a bad value now, before any model is built."""
    for name in FLAGS:
        # What `--accuracy-target=$DEVICE` becomes when the variable is unset.
        if config.getoption(_key(name)) == "":
            raise pytest.UsageError(f"--accuracy-{name} is empty. Give it a value or leave it out.")
    if language(config) not in LANGUAGES:
        raise pytest.UsageError(
            f"The reports cannot be written in {language(config)!r}. Use en, zh-TW or zh-CN."
        )
    if (action := _chosen(config, "missing_kernels")) not in (None, "error", "borrow"):
        raise pytest.UsageError(
            f"--accuracy-missing-kernels or accuracy_missing_kernels is {action!r}. "
            "Use error or borrow."
        )
    config.stash[OUT] = folder_of(config, "out", config.getoption("accuracy_out"))
    _diagnosis_seconds(config)
    if _configured(config):
        default_settings(config)
    if patterns := config.getini("accuracy_framework_code"):
        from pytest_accuracy.source.frames import framework_code

        stack = ExitStack()
        stack.enter_context(framework_code(patterns))
        config.add_cleanup(stack.close)


def folder_of(config: pytest.Config, name: str, flag: str | None) -> Path:
    """A flag's path starts where pytest was started, and the configuration's at the rootdir."""
    base = config.invocation_params.dir if flag else config.rootpath
    chosen = flag or config.getini(f"accuracy_{name}") or FOLDERS[name]
    return Path(os.path.abspath(base / os.path.expanduser(chosen)))


def baseline_python(config: pytest.Config) -> Path | None:
    """A bare name is looked up on PATH. No link is followed: a venv's python is one."""
    if (chosen := _chosen(config, "baseline_python")) is None:
        return None
    if not os.path.dirname(chosen) and (found := shutil.which(chosen)):
        return Path(os.path.abspath(found))
    return folder_of(config, "baseline_python", config.getoption("accuracy_baseline_python"))


def shown(path: Path, base: Path) -> str:
    """As someone in the folder `base` would type it."""
    return (path.relative_to(base) if path.is_relative_to(base) else path).as_posix()


def language(config: pytest.Config) -> str:
    return _chosen(config, "lang") or "en"


def borrows_kernels(config: pytest.Config) -> bool:
    return _chosen(config, "missing_kernels") == "borrow"


def runtime_flags(config: pytest.Config) -> list[str]:
    """The flags that promise a comparison."""
    given = {side: config.getoption(f"accuracy_{side}") for side in ("baseline", "target")}
    if config.getoption("accuracy_baseline_python") and (python := baseline_python(config)):
        given["baseline-python"] = shown(python, config.rootpath)
    return [f"--accuracy-{side}={runtime}" for side, runtime in given.items() if runtime]


def repeated_options(config: pytest.Config) -> list[str]:
    """What a run from the rootdir must be given to check a test in the same way."""
    flags = runtime_flags(config)
    if flag := config.getoption("accuracy_recordings"):
        folder = shown(folder_of(config, "recordings", flag), config.rootpath)
        flags.append(f"--accuracy-recordings={folder}")
    if seconds := config.getoption("accuracy_diagnosis_seconds"):
        flags.append(f"--accuracy-diagnosis-seconds={seconds}")
    if action := config.getoption("accuracy_missing_kernels"):
        flags.append(f"--accuracy-missing-kernels={action}")
    if config.getoption("accuracy_strict"):
        flags.append("--accuracy-strict")
    overrides = [text for text in config.getoption("override_ini") or () if "accuracy_" in text]
    return [*flags, *(f"--override-ini={text}" for text in overrides)]


def default_settings(config: pytest.Config) -> Settings:
    from pytest_accuracy.settings import Settings

    readers: dict[str, Callable[[Any], Any]] = {
        "weights": str,
        "dtype": str,
        "tolerance": _read_tolerance,
        "padding": lambda name: None if name.lower() == "none" else name,
        **dict.fromkeys(SWITCHES, bool),
        "experiments": _read_count,
        "memory_mb": _read_count,
        "mapping": lambda lines: _read_pairs(lines, str),
        "ignore": tuple,
        "cases": _read_count,
        "rules": tuple,
        "accept": _read_accept,
    }
    values = {}
    for name, text in _configured(config).items():
        with _blaming(name):
            values[name] = readers[name](text)
            Settings(**values)
    if config.getoption("accuracy_strict"):
        values["strict"] = True
    return Settings(
        baseline_runtime=_chosen(config, "baseline"),
        target_runtime=_chosen(config, "target"),
        root=config.rootpath,
        diagnosis_seconds=_diagnosis_seconds(config),
        **values,
    )


def _configured(config: pytest.Config) -> dict[str, Any]:
    found = {}
    for name in [*VALUES, *SWITCHES, *COUNTS, *LISTS]:
        with _blaming(name):
            found[name] = config.getini(f"accuracy_{name}")
    return {name: value for name, value in found.items() if value not in (None, "", [])}


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, CannotCheck, pytest.UsageError) as error:
        meaning = (VALUES | SWITCHES | COUNTS | LISTS)[name]
        raise pytest.UsageError(f"accuracy_{name}: {error}\n{meaning}") from error


def _chosen(config: pytest.Config, name: str) -> str | None:
    return config.getoption(f"accuracy_{name}") or config.getini(f"accuracy_{name}") or None


def _key(flag: str) -> str:
    return f"accuracy_{flag.replace('-', '_')}"


def _diagnosis_seconds(config: pytest.Config) -> float | None:
    key = _key("diagnosis-seconds")
    try:
        given = config.getoption(key) or config.getini(key)
        seconds = None if given == "" else float(given)
        if seconds is not None and not 0 <= seconds < math.inf:
            raise ValueError(f"{given} is out of range")
    except (TypeError, ValueError) as error:
        raise pytest.UsageError(
            f"--accuracy-diagnosis-seconds or {key}: {error}. Give a number of 0 or more."
        ) from error
    return seconds


def _read_count(text: str | int) -> int:
    if not str(text).isdecimal():
        raise ValueError(f"{text!r} is not a whole number of 0 or more.")
    return int(text)


def _read_pairs(lines: list[str], convert: Callable[[str], T]) -> dict[str, T]:
    pairs = {}
    for line in lines:
        name, equals, value = (part.strip().strip("'\"") for part in line.partition("="))
        if not equals or name in pairs:
            raise ValueError(f"{line!r} {'is given twice' if equals else 'has no ='}.")
        pairs[name] = convert(value)
    return pairs


def _read_accept(lines: list[str]) -> dict[str, float]:
    """TOML's list is taken in an ini file too, so that the summary's one line suits both."""
    listed = (json.loads(line) if line.startswith('["') else [line] for line in lines)
    return _read_pairs([entry for entries in listed for entry in entries], float)


def _read_tolerance(text: str) -> Any:
    from pytest_accuracy.settings import Tolerance

    if "=" not in text:
        return text
    limits = _read_pairs(re.sub(r"\s*=\s*", "=", text).replace(",", " ").split(), float)
    if unknown := limits.keys() - {"rtol", "atol", "floors", "output"}:
        raise ValueError(f"{min(unknown)!r} is not rtol, atol, floors or output.")
    return Tolerance(**limits)
