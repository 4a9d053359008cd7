"""Times a catalogue refresh, a rubric edit and an export in a labelled project: `--pairs N`."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

from benchmarks.export import label_by_judge, label_by_people
from benchmarks.synthetic import make_project
from core.cli.database import open_database

CHANGED_ONE_IN = 100


def timed(title: str, *words: object) -> None:
    command, started = [sys.executable, "-m", "qrelgate", *map(str, words)], time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(process.stderr.read().decode())
    seconds, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    print(f"| {title} | {seconds:.1f} s | {cpu:.1f} s | {usage.ru_maxrss / 1024:.0f} MB |", flush=True)


def measure(home: Path, size: int) -> None:
    files = make_project(home, size)
    os.environ["QRELGATE_HOME"] = str(home)
    open_database()
    from labelling.projects.selectors import get_project
    from labelling.queue.actions import queue_pool

    project = get_project("bench")
    pairs = pl.DataFrame({"pair_id": list(project.pairs.order_by("pk").values_list("pk", flat=True))})
    label_by_people(project, pairs)
    label_by_judge(project, pairs)
    queue_pool(project=project, overlap=2)

    refreshed, rubric = home / "refreshed.tsv", home / "rubric.toml"
    with files.documents.open() as lines, refreshed.open("w") as changed:
        for number, line in enumerate(lines):
            changed.write(line if number % CHANGED_ONE_IN else line.replace("\t", "\trefurbished ", 1))
    printed = subprocess.check_output([sys.executable, "-m", "qrelgate", "rubric", "bench"], text=True)
    rubric.write_text(printed.replace("Imagine", "Picture"))

    print("| Whole command | Time | CPU | Peak memory |\n|---|--:|--:|--:|")
    timed("Print the rubric, which is the cost of starting", "rubric", "bench")
    timed("Export", "export", "bench", "-o", home / "out")
    timed("Refresh the catalogue, with 1% changed", "load", "bench", "documents", refreshed)
    timed("Export, with 1% of the labels not counting", "export", "bench", "-o", home / "out")
    timed("Edit the rubric's wording", "rubric", "bench", rubric)
    timed("Export, with every grade from an earlier wording", "export", "bench", "-o", home / "out")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--pairs", type=int, default=1_000_000, help="Each has two people's labels and a judge's."
    )
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), parser.parse_args().pairs)
