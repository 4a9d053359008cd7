import subprocess
import sys
import tempfile

from core.scratch import remove_abandoned, scratch_folder

KILLED_EXPORT = """
import os, pathlib, sys
from core.cli.whole_file import write_whole
def pieces():
    yield b"q1 0 d1 1"
    os.kill(os.getpid(), 9)
write_whole(pathlib.Path(sys.argv[1]), pieces())
"""


def test_a_later_command_removes_what_a_killed_one_left_and_nothing_in_use(tmp_path, monkeypatch):
    system, out = tmp_path / "system", tmp_path / "out"
    system.mkdir(), out.mkdir()
    monkeypatch.setenv("TMPDIR", str(system))
    monkeypatch.setattr(tempfile, "tempdir", str(system))
    with scratch_folder(out) as in_use:
        subprocess.run([sys.executable, "-c", KILLED_EXPORT, out / "shop.qrels"], check=False)
        assert len(list(out.iterdir())) == 2
        remove_abandoned()
        assert list(out.iterdir()) == [in_use]
    assert [*out.iterdir(), *system.iterdir()] == []
