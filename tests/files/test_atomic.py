import pytest

from pytest_accuracy.files.atomic import replacing, write_atomically


def test_an_interrupted_write_leaves_the_old_file_and_no_other(tmp_path):
    path = tmp_path / "new/file"
    write_atomically(path, "old\r\n")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"old\r\n"]


def test_a_file_keeps_its_permissions_and_a_link_stays_a_link(tmp_path):
    script, link = tmp_path / "script", tmp_path / "link"
    script.touch(0o700)
    link.symlink_to(script)
    write_atomically(link, b"new")
    assert link.is_symlink()
    assert (script.read_bytes(), script.stat().st_mode & 0o777) == (b"new", 0o700)
