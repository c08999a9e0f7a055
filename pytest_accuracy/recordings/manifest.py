"""The YAML file that names a recording's tensor files, and says what they hold."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.documents import LARGEST_YAML, read_yaml
from pytest_accuracy.messages import say
from pytest_accuracy.recordings.tensor_files import reading
from pytest_accuracy.results.check import Environment

FORMAT = 2
HEADING = "# A pytest-accuracy recording. To change it, run pytest --accuracy-record.\n"
RESTORE = say("recordings.restore")
TENSOR_FILE = r"(weights|values)-[0-9a-f]{16}\.safetensors"
Form = Literal["full", "compact"]


class NewerFormat(CannotCheck):
    """Unlike a damaged recording, it must not be recorded over."""


class File(Struct):
    name: Annotated[str, Meta(pattern=f"^{TENSOR_FILE}\\Z")]
    bytes: int
    sha256: str


class Manifest(Struct, kw_only=True, omit_defaults=True):
    format: int
    written_by: str = ""
    """The release, so that a later one can correct for its known faults."""
    test: str
    check: str
    rank: int | None = None
    form: Form
    environment: Environment | None = None
    about: dict[str, Any] = {}
    """For people and for diffs. Nothing is read from it."""
    scores: dict[str, float] = {}
    files: list[File] = []
    fingerprint: str
    """Equal for recordings with the same results. It comes last, so a cut manifest lacks it."""


def is_manifest(path: Path) -> bool:
    """By its first line, or by its name, so that a damaged one is still known for what it is."""
    if path.suffix != ".yaml" or not path.is_file():
        return False
    with suppress(OSError), path.open("rb") as file:
        if HEADING[:29].encode() in file.read(64):
            return True
    return bool(re.search(r"\.(compare|convert|train|generate|evaluate|metric-[^.]+)\.", path.name))


def read_manifest(path: Path) -> Manifest:
    with reading(path):
        document = read_yaml(path)
    number = document.get("format") if isinstance(document, dict) else None
    if isinstance(number, int) and number > FORMAT:
        raise NewerFormat(say("recordings.newer_format", path=path, number=number, format=FORMAT))
    try:
        manifest = msgspec.convert(document, Manifest)
    except msgspec.ValidationError as error:
        raise CannotCheck(
            say("recordings.damaged_because", path=path, error=error, advice=RESTORE)
        ) from None
    if manifest.format < 1 or len(manifest.fingerprint) != len("sha256:") + 16:
        raise CannotCheck(say("recordings.damaged", path=path, advice=RESTORE))
    return manifest


def manifest_text(manifest: Manifest) -> str:
    import yaml

    class Dumper(yaml.SafeDumper):
        def ignore_aliases(self, data: Any) -> bool:
            return True

    def text(dumper: Dumper, value: str) -> yaml.Node:
        # PyYAML writes 12e3456 bare, which YAML 1.2 reads as a number.
        style = "'" if value.lstrip("+-.")[:1].isdigit() else None
        return dumper.represent_scalar("tag:yaml.org,2002:str", value, style)

    Dumper.add_representer(str, text)
    document = msgspec.to_builtins(manifest)
    written = HEADING + yaml.dump(document, Dumper=Dumper, sort_keys=False, width=1000)
    if len(written) > LARGEST_YAML:
        raise CannotCheck(say("recordings.manifest_too_long", test=manifest.test))
    return written
