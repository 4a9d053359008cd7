"""The ways in which work ends short. Each interface turns them into a message and a status in one place."""


class Failure(Exception):
    """An expected end to some work, with a message that is written for the user."""

    exit_status = 1


class BadInput(Failure):
    """What the user gave can't be used, and nothing of it was stored."""

    exit_status = 2

    def __init__(self, cause: str, *, file: str | None = None, line: int | None = None) -> None:
        self.cause, self.file, self.line = cause, file, line
        place = ", ".join(filter(None, [file, f"line {line}" if line else None]))
        super().__init__(f"{place}: {cause}" if place else cause)


class Refused(Failure):
    """The request makes sense, but a rule forbids it."""

    exit_status = 1


class Stopped(Failure):
    """The work ended early. What was done is kept, and running it again goes on from there."""

    exit_status = 3
