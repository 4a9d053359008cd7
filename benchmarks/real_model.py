"""Calibrates SmolLM2-135M-Instruct, served by llama.cpp, against the people of TREC Deep Learning 2019.

It also answers a side by side. The model is far too weak and should be refused.
The point is a server that this project didn't write.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from tests.support.commands import Installation
from tests.support.reference import DATA
from tests.support.servers import free_port

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SYSTEMS = ("UNH_bm25", "TUA1-1")
MODEL_FILE = Path(__file__).parents[1] / "build" / "smollm2-135m-instruct.gguf"


def fetch_model() -> None:
    from huggingface_hub import snapshot_download

    from benchmarks.gguf_file import convert

    files = ["model.safetensors", "config.json", "tokenizer.json", "tokenizer_config.json"]
    MODEL_FILE.parent.mkdir(exist_ok=True)
    draft = MODEL_FILE.with_suffix(".part")
    convert(Path(snapshot_download(MODEL, allow_patterns=files)), draft)
    draft.rename(MODEL_FILE)


@contextmanager
def llama_server(threads: int) -> Iterator[str]:
    port, log = free_port(), MODEL_FILE.with_suffix(".log")
    options = f"--port {port} --threads {threads} --ctx-size 8192 --parallel 2 --alias smollm2".split()
    command = ["llama-server", "--model", str(MODEL_FILE), *options]
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as server:
        try:
            while not _is_healthy(port):
                if server.poll() is not None:
                    sys.exit(f"llama-server didn't start: see {log}")
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _is_healthy(port: int) -> bool:
    with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health"):
        return True
    return False


def calibrate(installation: Installation, url: str) -> dict:
    dl19 = DATA / "dl19"
    installation.run("create", "dl19")
    installation.run("load", "dl19", "queries", dl19 / "queries.tsv")
    installation.run("load", "dl19", "documents", dl19 / "passages.tsv")
    installation.run("load", "dl19", "runs", dl19 / "twice/pairs.run")
    installation.run("pool", "dl19", "--depth", 1000)
    installation.run("load", "dl19", "labels", dl19 / "twice/first.qrels", dl19 / "twice/second.qrels")
    installation.run("judge", "dl19", "smol", f"openai=smollm2,base_url={url},max_tokens=120,timeout=3600")
    command = installation.command("calibrate", "dl19", "smol", "--json")
    calibrated = subprocess.run(command, env=installation.env, stdout=subprocess.PIPE)
    if not calibrated.stdout:
        sys.exit(calibrated.returncode)
    return json.loads(calibrated.stdout)


def side_by_side(installation: Installation, url: str, home: Path) -> str:
    """Compares the top two of a weak run and a strong one, on two queries."""
    for name in SYSTEMS:
        rows = (DATA / f"dl19/runs/{name}.run").read_text().splitlines(keepends=True)
        queries = sorted({row.split()[0] for row in rows})[:2]
        (home / f"{name}.run").write_text("".join(row for row in rows if row.split()[0] in queries))
        installation.run("load", "dl19", "runs", home / f"{name}.run")
    judge = f"openai=smollm2,base_url={url},max_product_chars=200,max_tokens=300,timeout=3600"
    command = installation.command("side-by-side", "dl19", *SYSTEMS, "--pairwise-judge", judge)
    options = ["--pairwise-k", "2", "--details"]
    return subprocess.run(
        [*command, *options], env=installation.env, stdout=subprocess.PIPE, text=True
    ).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    threads = parser.parse_args().threads
    if not shutil.which("llama-server"):
        sys.exit("llama-server isn't on PATH. conda-forge and Homebrew have it, as llama.cpp.")
    if not DATA.is_dir():
        sys.exit("The reference data is missing: set QRELGATE_TEST_DATA.")
    if not MODEL_FILE.exists():
        fetch_model()
    with llama_server(threads) as url, TemporaryDirectory() as home:
        installation, started = Installation(Path(home)), time.monotonic()
        result = calibrate(installation, url)
        minutes = (time.monotonic() - started) / 60
        labelling = installation.run("label", "dl19", "smol", status=None)
        compared = side_by_side(installation, url, Path(home))
    print("| Model | Verdict | Pairs | kappa_people | kappa_judge | Minutes |\n|---|---|---|---|---|---|")
    kappas = [
        "undefined" if result[k] is None else f"{result[k]:.3f}" for k in ("kappa_people", "kappa_judge")
    ]
    print(f"| {MODEL} | {result['verdict']} | {result['n']} | {' | '.join(kappas)} | {minutes:.0f} |")
    print(f"\n`qrelgate label` ended with status {labelling.returncode}: {labelling.stderr.strip()}")
    print(f"\n{compared}")


if __name__ == "__main__":
    main()
