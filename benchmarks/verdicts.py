"""Times the out-of-date check on a million labels, and measures the memory of --every-two on 100 runs."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.export import label_by_judge, label_by_people
from benchmarks.synthetic import make_project
from core.cli.database import open_database


def time_status(size: int) -> None:
    import polars as pl

    from core.frames import frame_of
    from evaluation.comparisons.inputs import inputs_of
    from labelling.projects.selectors import get_project

    project = get_project("bench")
    pairs = frame_of(project.pairs.all(), pair_id=("pk", pl.Int64))
    for whose, label, some in (
        ("a judge", label_by_judge, pairs),
        ("people too", label_by_people, pairs[::2]),
    ):
        label(project, some)
        started = time.process_time()
        inputs_of(project)
        print(
            f"Out-of-date check, {size:,} labels from {whose}: {time.process_time() - started:.3f} s of CPU"
        )


def measure_every_two(folder: Path, runs: int) -> None:
    rng, queries = random.Random(0), range(43)
    (folder / "qrels").write_text(
        "".join(f"q{q} 0 d{d} {rng.randrange(4)}\n" for q in queries for d in range(50))
    )
    paths = [folder / f"run{n}" for n in range(runs)]
    for path in paths:
        results = ((q, rank, d) for q in queries for rank, d in enumerate(rng.sample(range(50), 10), 1))
        path.write_text("".join(f"q{q} Q0 d{d} {rank} {-rank} tag\n" for q, rank, d in results))
    words = ["evaluate", "--qrels", folder / "qrels", *paths, "--every-two", "-m", "nDCG@10", "--json"]
    with subprocess.Popen([sys.executable, "-m", "qrelgate", *words], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The evaluation failed.")
    print(f"Every two of {runs} runs: {usage.ru_maxrss / 1024:.0f} MB, {usage.ru_utime:.0f} s of CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labels", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=100)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        # First, because a child's peak memory starts from its parent's.
        measure_every_two(Path(home), given.runs)
        make_project(Path(home), given.labels)
        os.environ["QRELGATE_HOME"] = home
        open_database()
        time_status(given.labels)
