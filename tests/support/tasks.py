"""Small tasks for testing jobs. Each writes what it did to files in the folder that it is given."""

import os
import time
from pathlib import Path

import tests.support.startup.sitecustomize  # noqa: F401
from core.errors import BadInput, Stopped
from jobs.actions import start_job


def start(task, folder="", chunks=1, scope="shop", **options):
    return start_job(
        task=task,
        scope=scope,
        title=options.pop("title", "Count the stock"),
        arguments=options.pop("arguments", {"folder": str(folder)}),
        chunks=({"number": number} for number in range(chunks)),
        total=chunks,
        **options,
    )


def lines(folder, name):
    path = Path(folder, name)
    return path.read_text().split() if path.exists() else []


def _note(work, name, word):
    with Path(work.arguments["folder"], name).open("a") as file:
        file.write(f"{word}\n")


def simple(work):
    work.report(done=1, step="Counting", shelf="top")
    return {"summary": "Counted <b>everything</b>."}


def bad_input(work):
    raise BadInput("a \0 in \ud800", file="runs.txt", line=3)


def broken(work):
    return {"summary": 1 / 0}


def count(work):
    """Waits at any chunk that has a file `hold-N`, and stops at one that has `stop-N`."""
    folder = Path(work.arguments["folder"])
    while chunk := work.claim():
        number = chunk.data["number"]
        _note(work, "begun", number)
        _note(work, "workers", os.getpid())
        if (folder / f"stop-{number}").exists():
            raise Stopped("The budget is spent.")
        while (folder / f"hold-{number}").exists():
            if work.should_stop():
                return {}
            time.sleep(0.02)
        work.finish(chunk, 1, spend=0.25, tokens=10)
    if work.closing():
        _note(work, "closed", work.job.done)
        while (folder / "hold-closing").exists():
            time.sleep(0.02)
        return {"summary": "Counted."}
    return {"summary": "This worker didn't close the job."}
