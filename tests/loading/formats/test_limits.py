"""Files past the limits, given to a process that has too little memory to hold them."""

import gzip
import resource
import subprocess

import pytest

from core.limits import MB

MEMORY = 1024 * MB


def little_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("rows.csv.gz", lambda: gzip.compress(b"q,d,1\n" * MB) * 300, "unpacks to over"),
        ("spaces.json.gz", lambda: gzip.compress(b" " * MB) * 2000, "unpacks to over"),
        ("line.csv", lambda: b"query,doc_id,grade\nq," + b"d" * 20 * MB + b",1\n", "characters"),
        ("nested.json", lambda: b"[" * MB + b"]" * MB, "nest"),
        ("wide.csv", lambda: (b"c," * 100_000 + b"c\n") * 3, "columns"),
    ],
)
def test_a_file_past_a_limit_is_refused_within_a_cap_on_memory(installation, write, name, make, cause):
    # Each thread's stack counts against the cap.
    threads = dict.fromkeys(("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "2")
    done = subprocess.run(
        installation.command("agreement", write(name, make())),
        env=installation.env | threads,
        preexec_fn=little_memory,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, name in done.stderr, cause in done.stderr) == (2, True, True), done.stderr[:500]
