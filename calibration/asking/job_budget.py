from jobs.work import Work
from llm.budget import Amount, Budget


class JobBudget(Budget):
    """The budget of a job that one worker does. What it spent before a pause counts."""

    def __init__(self, work: Work) -> None:
        super().__init__(**work.arguments["limits"])
        self._work = work
        earlier = Amount(*(work.job.sums.get(name, 0) for name in ("calls", "tokens", "spend")))
        self.spent = self._reported = earlier

    def report(self) -> None:
        """Adds to the job's sums, calls that may have been paid for included."""
        used = self.spent + self.doubtful
        new, self._reported = used - self._reported, used
        sums = {"calls": round(new.calls), "tokens": round(new.tokens), "spend": new.cost}
        self._work.advance(0, **{name: amount for name, amount in sums.items() if amount})
