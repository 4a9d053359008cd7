"""Names the tests' own tasks. Python runs this at start-up in a process with this folder on PYTHONPATH."""

from qrelgate.tasks import JUDGING_TASKS, TASKS

TASKS |= {name: f"tests.support.tasks.{name}" for name in ("simple", "bad_input", "broken", "count")}
JUDGING_TASKS["count"] = TASKS["count"]
