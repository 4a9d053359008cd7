import gzip
import json
import os
import subprocess
import tempfile
from threading import Thread

import pytest

from core.cli import pipes

QRELS = "q1 0 a 1\nq1 0 b 0\n"
RUN = "q1 Q0 a 1 2.0 bm25\nq1 Q0 b 2 1.0 bm25\n"


@pytest.fixture
def pipe():
    """What the shell's `<(…)` gives."""
    ends = []

    def piped(content):
        end, start = os.pipe()
        ends.append(end)
        with os.fdopen(start, "wb") as stream:
            stream.write(content if isinstance(content, bytes) else content.encode())
        return f"/dev/fd/{end}"

    yield piped
    for end in ends:
        os.close(end)


def test_piped_runs_go_by_their_tags_and_leave_no_copy(qrelgate, pipe, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    dense = gzip.compress(b"q1 Q0 b 1 2.0 dense\nq1 Q0 a 2 1.0 dense\n")
    runs = pipe(RUN), pipe(dense), pipe(RUN), pipe("q1\ta\t1\n")
    report = json.loads(qrelgate("evaluate", "--json", "-m", "RR", "--qrels", pipe(QRELS), *runs).stdout)
    means = {name: system["mean"]["RR"] for name, system in report["systems"].items()}
    assert means == {"piped-1/bm25": 1, "dense": 0.5, "piped-3/bm25": 1, "piped-4": 1}
    assert not list(tmp_path.iterdir())


def test_piped_raters_go_by_their_column_or_their_place(qrelgate, pipe, tmp_path):
    os.mkfifo(named := tmp_path / "bo.qrels")
    Thread(target=named.write_text, args=[QRELS], daemon=True).start()
    ana = pipe("query_id,doc_id,rater,grade\nq1,a,ana,1\nq1,b,ana,0\n")
    printed = qrelgate("agreement", "--json", ana, named, pipe(QRELS), "--judge", pipe(QRELS), status=None)
    raters = {two[side] for two in json.loads(printed.stdout)["pairs"] for side in "ab"}
    assert raters == {"ana", "bo", "piped-2", "piped-judge"}


@pytest.mark.parametrize(
    ("runs", "status", "said"),
    [(["-"], 0, "bm25"), (["/dev/stdin"], 0, "bm25"), (["-", "-"], 2, "only one of the files")],
)
def test_standard_input_is_read_once(installation, write, runs, status, said):
    command = installation.command("evaluate", "--qrels", write("a.qrels", QRELS), *runs)
    done = subprocess.run(command, env=installation.env, input=RUN, capture_output=True, text=True)
    assert (done.returncode, said in done.stdout + done.stderr) == (status, True), done.stderr


def test_a_load_never_stores_what_the_next_pipe_would_overwrite(project, qrelgate, pipe):
    assert "--annotator" in qrelgate("load", "shop", "labels", pipe(QRELS), status=2).stderr
    assert "--name" in qrelgate("load", "shop", "runs", pipe("q1\ta\t1\n"), status=2).stderr
    assert "2 runs" in qrelgate("load", "shop", "runs", pipe(RUN), pipe(RUN), "--name", "a", status=2).stderr
    qrelgate("load", "shop", "labels", pipe(QRELS), "--annotator", "ana")
    qrelgate("load", "shop", "runs", pipe("q1\ta\t1\n"), "--name", "marco")
    qrelgate("load", "shop", "runs", pipe(RUN))
    qrelgate("judge", "shop", "gpt", f"recorded={pipe(QRELS)}")
    assert [member.name for member in project.members.all()] == ["ana"]
    assert {run.name for run in project.runs.all()} == {"marco", "bm25"}


def test_a_pipe_has_a_files_errors_and_limits(qrelgate, pipe, monkeypatch):
    assert qrelgate("agreement", pipe(QRELS + "q1 0 c x\n"), status=2).stderr.startswith("piped-1, line 3:")
    monkeypatch.setattr(pipes, "FILE_BYTES", len(QRELS) - 1)
    assert "piped-1: The pipe holds more than" in qrelgate("agreement", pipe(QRELS), status=2).stderr
