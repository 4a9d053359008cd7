"""A frozen judge labels a pool while its workers or its broker are killed."""

import time
from dataclasses import dataclass

from calibration.gate.models import FreezeCheck
from calibration.judges.models import Reply
from calibration.pool_labelling.actions import start_labelling
from calibration.pool_labelling.models import JudgeLabel
from jobs.models import Job
from tests.support.judging import frozen_judge, pool_generated
from tests.support.servers import wait_for


@dataclass
class Outcome:
    state: str
    wrong_or_missing: int
    # Answers beyond one for each pair and those of the finished canary checks.
    asked_again: int
    labels_a_second: float


class Trial:
    def __init__(self, project, stand_in, pairs):
        self.project, self.stand_in = project, stand_in
        self.grades = pool_generated(project, pairs)
        self.judge = frozen_judge(project, stand_in.spec())
        self.labels = JudgeLabel.objects.filter(freeze__project=project)
        self.paces = []

    def start(self, concurrency, latency, fault_rate):
        self.cached = Reply.objects.filter(pair__project=self.project).count()
        self.stand_in.latency, self.stand_in.fault_rate = latency, fault_rate
        self.stand_in.calls.clear()
        self.job = start_labelling(judge=self.judge, concurrency=concurrency)

    def label_more(self, count):
        """Waits for that many new labels, which leaves the job in mid-flight."""
        before = self.labels.count()
        first = wait_for(lambda: (now := self.labels.count()) > before and now)
        started = time.monotonic()
        last = wait_for(lambda: (now := self.labels.count()) >= first + count and now)
        self.paces.append((last - first) / (time.monotonic() - started))
        assert last < len(self.grades), "the job ended before the fault"

    def outcome(self):
        wait_for(lambda: not Job.objects.get(pk=self.job.pk).active, 240)
        self.job.refresh_from_db()
        rows = self.labels.counting().values_list("pair__query__key", "pair__document__key", "grade")
        given = {(query, document): grade for query, document, grade in rows}
        checks = FreezeCheck.objects.filter(freeze__project=self.project, summary__contains="canary answers")
        needed = len(self.grades) - self.cached + sum(check.details["asked"] for check in checks)
        return Outcome(
            state=f"{self.job.state} {self.job.message}".strip(),
            wrong_or_missing=sum(given.get(pair) != right for pair, right in self.grades.items()),
            asked_again=self.stand_in.calls["answered"] - needed,
            labels_a_second=sum(self.paces) / len(self.paces),
        )


def kill_the_worker(trial, start_worker, times, every):
    for _ in range(times):
        worker = start_worker()
        trial.label_more(every)
        worker.kill()
        worker.wait()
    start_worker()


def restart_redis(trial, start_worker, redis, every):
    start_worker()
    start_worker()
    wait_for(lambda: trial.job.chunks.exclude(holder="").values("holder").distinct().count() == 2)
    trial.label_more(every)
    redis.kill()
    trial.label_more(every)
    redis.start()
