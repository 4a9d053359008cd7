import asyncio

import pytest

from core.errors import Stopped
from llm.budget import Budget, OverBudget
from llm.replies import Answer
from llm.runner import Batch, TooManyFaults, code_asker


class DictCache(dict):
    def get(self, keys):
        return {key: self[key] for key in keys if key in self}

    def put(self, answers):
        self.update(answers)


def run(function, cache, budget=None, concurrency=1, **options):
    def open_asker():
        return code_asker(
            load=lambda: function,
            arguments=lambda number: (number,),
            read=int,
            describe=str,
            budget=budget or Budget(),
            concurrency=concurrency,
        )

    batch = Batch({str(number): number for number in range(6)}, cache)
    batch.run(open_asker, concurrency=concurrency, most_faults=2, **options)
    return {key: answer.value for key, answer in batch.answers.items()}


def test_a_batch_that_ran_out_of_budget_pays_only_for_the_rest():
    cache, budget = DictCache({"0": Answer(99)}), Budget()
    with pytest.raises(OverBudget):
        run(lambda n: n * 2, cache, Budget(max_judgments=3))
    assert run(lambda n: n * 2, cache, budget) == {"0": 99, "1": 2, "2": 4, "3": 6, "4": 8, "5": 10}
    assert budget.spent.calls == 2


def test_only_faults_in_a_row_end_a_batch():
    def flaky(number):
        if number in (0, 2, 3):
            raise ConnectionError(f"down at {number}")
        return number

    cache = DictCache()
    with pytest.raises(TooManyFaults, match="down at 3"):
        run(flaky, cache)
    assert list(cache) == ["0", "1", "2", "3"]


def test_calls_in_flight_are_kept_when_progress_stops_a_batch(monkeypatch):
    monkeypatch.setattr("llm.runner.SAVE_SECONDS", 0.01)
    cache, paused = DictCache(), asyncio.Event()
    started = []

    async def slow(number):
        started.append(number)
        await paused.wait()
        return number

    def pause(done, total):
        if len(started) == 2:
            paused.set()
            raise Stopped("Paused.")

    with pytest.raises(Stopped, match="Paused"):
        run(slow, cache, concurrency=2, on_progress=pause)
    assert {key: answer.value for key, answer in cache.items()} == {"0": 0, "1": 1}
