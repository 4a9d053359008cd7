"""The ways in which work ends short. Each interface turns them into a message and a status in one place."""


class Failure(Exception):
    """An expected end to some work, with a message that is written for the user.

    The message suits every interface, so it names no option or command. Advice that differs goes in
    `on_page`, which pages and the API add to it, and `in_terminal`, which commands add instead.
    """

    exit_status = 1

    def __init__(self, message: str = "", *, on_page: str = "", in_terminal: str = "") -> None:
        self.on_page, self.in_terminal = on_page, in_terminal
        self.terminal_message = f"{message} {in_terminal}" if in_terminal else message
        super().__init__(f"{message} {on_page}" if on_page else message)


class BadInput(Failure):
    """What the user gave can't be used, and nothing of it was stored."""

    exit_status = 2

    def __init__(
        self,
        cause: str,
        *,
        file: str | None = None,
        line: int | None = None,
        on_page: str = "",
        in_terminal: str = "",
    ) -> None:
        self.cause, self.file, self.line = cause, file, line
        place = ", ".join(filter(None, [file, f"line {line}" if line else None]))
        super().__init__(f"{place}: {cause}" if place else cause, on_page=on_page, in_terminal=in_terminal)


class Refused(Failure):
    """The request makes sense, but a rule forbids it."""

    exit_status = 1


class Stopped(Failure):
    """The work ended early. What was done is kept, and running it again goes on from there."""

    exit_status = 3
