"""What a labelling job loses to a killed worker or a restarted Redis, while a fifth of its calls fail."""

import argparse
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack

from core.cli.database import open_database
from tests.support.servers import Redis
from tests.support.stand_in import StandIn, running_stand_in

KILLS = 3


def start(stack: ExitStack, *words: object, **options: object) -> subprocess.Popen:
    process = stack.enter_context(subprocess.Popen([sys.executable, *words], text=True, **options))
    stack.callback(process.kill)
    return process


def measure(stand_in: StandIn, folder: str, pairs: int, faults: int, broker: bool) -> str:
    from tests.support.builders import make_project
    from tests.support.faults import Trial, kill_the_worker, restart_redis

    stand_in.latency = stand_in.fault_rate = 0
    trial = Trial(make_project("restarts" if broker else "kills"), stand_in, pairs)
    trial.start(64, latency=0.2, fault_rate=0.2)
    with ExitStack() as stack:
        redis = Redis(folder)
        env = {**os.environ, "CELERY_BROKER_URL": redis.url if broker else ""}

        def start_worker() -> subprocess.Popen:
            return start(stack, "-m", "qrelgate", "worker", env=env, stderr=subprocess.DEVNULL)

        if broker:
            redis.start()
            stack.callback(redis.kill)
            restart_redis(trial, start_worker, redis, pairs // 6)
        else:
            kill_the_worker(trial, start_worker, faults, pairs // 6)
        outcome = trial.outcome()
    again, rate = outcome.asked_again / faults, outcome.labels_a_second
    loss = f"{rate:.0f} | {again:.0f} | {again / rate:.1f}"
    return f"{pairs:,} | {outcome.state} | {outcome.wrong_or_missing} | {loss}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a smaller pool")
    pairs = 2000 if parser.parse_args().quick else 4000
    with ExitStack() as stack:
        home = os.environ["QRELGATE_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
        os.environ.pop("DATABASE_URL", None)
        open_database()
        stand_in = stack.enter_context(running_stand_in())
        print(
            "| Fault | Pairs | Job | Wrong or missing | Labels a second | Asked again a fault | In seconds |"
        )
        print("|---|---|---|---|---|---|---|")
        print(f"| `kill -9` of the worker, {KILLS} times | {measure(stand_in, home, pairs, KILLS, False)} |")
        print(f"| Redis restarted under two workers | {measure(stand_in, home, pairs, 1, True)} |")


if __name__ == "__main__":
    main()
