"""Patches that git takes, and writes that leave nothing half done."""

import errno
import os
import runpy
import subprocess

import pytest

from pytest_accuracy.errors import NoSafeEdit, Refusal
from pytest_accuracy.fix.patch import Patch
from tests.fix.results import edit_of

OLD, NEW = b"EPS = 1e-2\n", b"EPS = 1e-5\n"


def patch_of(root, **contents):
    for name, content in contents.items():
        (root / f"{name}.py").write_bytes(content)
    return Patch([edit_of(root / f"{name}.py", "1e-2", new="1e-5") for name in contents], root)


@pytest.mark.parametrize("name", ["port", "my port 模型"])
@pytest.mark.parametrize(
    "content",
    [
        b"a = 1\r\nEPS = 1e-2\r\nb = 2\n",
        b"\xef\xbb\xbfEPS = 1e-2",
        "# \u2028 \f \x85\nEPS = 1e-2\nb = 2".encode(),
        b"# coding: latin-1\n# \xe9\n\n\n\nEPS = 1e-2\n",
    ],
)
def test_git_applies_and_reverses_the_patch_below_the_top_of_a_repository(tmp_path, name, content):
    root = tmp_path / "project"
    root.mkdir()
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    patch, file = patch_of(root, **{name: content}), root / f"{name}.py"

    def git_apply(*flags):
        command = ["git", "-c", "core.autocrlf=false", "apply", *flags]
        subprocess.run(command, input=patch.diff.encode(), cwd=root, check=True)
        return file.read_bytes()

    assert git_apply() == content.replace(b"1e-2", b"1e-5")
    assert git_apply("-R") == content
    patch.apply()
    assert git_apply("-R") == content


def test_no_edit_is_offered_that_a_patch_could_not_undo(tmp_path):
    with pytest.raises(NoSafeEdit, match="not UTF-8"):
        patch_of(tmp_path, port=b"# coding: latin-1\nEPS = 1e-2  # \xe9\n")


def test_a_failed_write_leaves_every_file_as_it_was(tmp_path, monkeypatch):
    patch, replace = patch_of(tmp_path, a=OLD, b=OLD), os.replace

    def until_the_disk_is_full(draft, path):
        if path.name == "b.py":
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(draft, path)

    monkeypatch.setattr(os, "replace", until_the_disk_is_full)
    with pytest.raises(Refusal, match=r"b\.py cannot be written: No space"):
        patch.apply()
    assert patch.undo() == []
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [OLD, OLD]


def test_undoing_keeps_what_the_user_wrote_meanwhile(tmp_path):
    patch = patch_of(tmp_path, a=OLD, b=OLD)
    patch.apply()
    (tmp_path / "a.py").write_bytes(NEW + b"mine = 1\n")
    assert patch.undo() == ["a.py"]
    assert (tmp_path / "a.py").read_bytes() == NEW + b"mine = 1\n"
    assert (tmp_path / "b.py").read_bytes() == OLD


def test_cached_bytecode_hides_neither_the_edit_nor_its_undoing(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("sys.dont_write_bytecode", False)
    patch, seen = patch_of(tmp_path, quickly_edited=OLD), []
    for step in (lambda: None, patch.apply, patch.undo):
        step()
        seen.append(runpy.run_module("quickly_edited")["EPS"])
    assert seen == [1e-2, 1e-5, 1e-2]


def test_a_script_stays_executable(tmp_path):
    patch = patch_of(tmp_path, port=OLD)
    (tmp_path / "port.py").chmod(0o750)
    patch.apply()
    assert (tmp_path / "port.py").stat().st_mode & 0o777 == 0o750
