from jobs.periodic import PeriodicCaller, beat_tasks

CALLS = []


def count():
    CALLS.append(1)


def fail():
    raise ValueError


def test_each_task_waits_its_turn_and_one_that_fails_stops_no_other(settings, caplog):
    tasks = {"broken": ("fail", 60), "hourly": ("count", 3600), "always": ("count", 0)}
    settings.PERIODIC_TASKS = {name: (f"{__name__}.{path}", every) for name, (path, every) in tasks.items()}
    caller = PeriodicCaller(tasks)

    for _ in range(3):
        caller.call_due()

    assert len(CALLS) == 1 + 3
    assert caplog.text.count("The periodic task broken failed") == 1
    assert beat_tasks() == {"broken": 60, "hourly": 3600}
