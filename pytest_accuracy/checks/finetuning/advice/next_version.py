"""The first advice as a new version of a task folder. Nothing that exists is ever changed."""

from __future__ import annotations

import copy
import re
import shutil
from collections.abc import Mapping
from datetime import datetime, timezone
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from pytest_accuracy.checks.finetuning.reading.config import keys_of
from pytest_accuracy.checks.finetuning.reading.fields import Fields, read_fields
from pytest_accuracy.checks.finetuning.reading.folder import SHARED_CONFIG, version_names
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.atomic import write_atomically
from pytest_accuracy.messages import say
from pytest_accuracy.messages.translations import as_plain_text
from pytest_accuracy.results.finetuning import Finetuning, NextVersion, Setting, Text


class NothingToOffer(Exception):
    """The message says why, and what to do by hand."""


def propose(folder: Path, result: Finetuning) -> tuple[NextVersion, dict[str, str]]:
    """The offer and its files. These stay out of the result, since they may copy a token."""
    if not result.advice:
        raise NothingToOffer(say("finetuning.no_advice"))
    advice, parent = result.advice[0], result.version
    by_hand = say("finetuning.do_by_hand", step=advice.steps[0].en)
    if not advice.change:
        raise NothingToOffer(say("finetuning.not_a_configuration", by_hand=by_hand))
    if parent is None:
        raise NothingToOffer(say("finetuning.not_a_task_folder", by_hand=by_hand))

    names = version_names(folder)
    home = folder / "versions" / parent
    old = read_fields(home / "lineage.yaml") if parent in names else Fields({}, "")
    own = read_fields(home / "config.yaml") if parent in names else Fields({}, "")
    stated = old.section("config")
    if not (own.content or stated.content):
        own = read_fields(folder / SHARED_CONFIG)
        own = own if own.content else read_fields(folder / "task.yaml").section("training")
    config = _changed(own if own.content else stated, advice.change)
    for name in names:
        if read_fields(folder / "versions" / name / "config.yaml").content == config:
            raise NothingToOffer(say("finetuning.already_proposed", name=name))

    version = _next_name(parent, names)
    lineage = {
        "version": version,
        "created": datetime.now(timezone.utc).isoformat(timespec="seconds"),
        "parent": parent,
        "data": old.section("data").content,
        "config": _changed(stated, advice.change) if stated.content else config,
        "changes": [advice.steps[0].en],
        "notes": say("finetuning.proposed_for", cause=advice.cause),
    }
    files = {"config.yaml": config, "lineage.yaml": {k: v for k, v in lineage.items() if v}}
    summary = say(
        "finetuning.common.next_version", version=version, parent=parent, step=advice.steps[0].en
    )
    return NextVersion(version=version, summary=Text.of(summary)), {
        name: yaml.safe_dump(as_plain_text(content), allow_unicode=True, sort_keys=False)
        for name, content in files.items()
    }


def _changed(config: Fields, change: Mapping[str, Setting]) -> dict[str, Any]:
    """Each setting goes where the file keeps it, or else in the section for such settings."""
    content = copy.deepcopy(config.content)
    for setting, value in change.items():
        key = config.key(*keys_of(setting))
        if key is None and setting.startswith("lora_") and config.section("lora").content:
            key = setting.replace("_", ".", 1)
        elif key is None:
            key = f"training.{setting}" if config.section("training").content else setting
        *sections, name = key.split(".")
        place = content
        for section in sections:
            place = place[section]
        place[name] = value
    return content


def _next_name(parent: str, taken: list[str]) -> str:
    numbers = [
        int(match[1]) for name in (parent, *taken) if (match := re.match(r"v(\d{1,6})", name))
    ]
    if parent.startswith("v") and numbers:
        return f"v{max(numbers) + 1}"
    stem = re.sub(r"[^\w.-]", "-", parent)
    return next(name for number in count(2) if (name := f"{stem}-{number}") not in taken)


def write_version(folder: Path, version: str, files: Mapping[str, str]) -> Path:
    """The version appears whole or not at all."""
    home = folder / "versions" / version
    draft = home.with_name(f".{version}.draft")
    try:
        if home.exists():
            raise CannotCheck(say("finetuning.version_appeared", home=home))
        for name, text in files.items():
            write_atomically(draft / name, text)
        draft.rename(home)
    except OSError as error:
        raise CannotCheck(
            say("finetuning.cannot_write", home=home, reason=error.strerror)
        ) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return home
