import subprocess

import pytest

from tests.support.faults import Trial, kill_the_worker, restart_redis

IN_FLIGHT = 32
LATENCY = 0.1
# What the endpoint can answer in two seconds, if a fifth of its calls fail.
TWO_SECONDS_WORK = 2 * 0.8 * IN_FLIGHT / LATENCY


@pytest.fixture
def start_worker(twin, spawn):
    return lambda: spawn(twin, "worker", stderr=subprocess.DEVNULL)


def test_faults_and_three_kills_change_no_grade(start_worker, project, stand_in):
    trial = Trial(project, stand_in, pairs=900)
    trial.start(IN_FLIGHT, latency=LATENCY, fault_rate=0.2)
    kill_the_worker(trial, start_worker, times=3, every=100)
    outcome = trial.outcome()
    assert (outcome.state, outcome.wrong_or_missing) == ("done", 0)
    assert 0 <= outcome.asked_again <= 3 * TWO_SECONDS_WORK


def test_two_workers_go_on_through_a_restart_of_redis(start_worker, twin, redis, project, stand_in):
    twin.env["CELERY_BROKER_URL"] = redis.url
    trial = Trial(project, stand_in, pairs=2000)
    trial.start(IN_FLIGHT, latency=LATENCY, fault_rate=0.2)
    restart_redis(trial, start_worker, redis, every=100)
    outcome = trial.outcome()
    assert (outcome.state, outcome.wrong_or_missing) == ("done", 0)
    assert 0 <= outcome.asked_again <= TWO_SECONDS_WORK
