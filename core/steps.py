"""How long work says where it stands: the step in words, the amount done, and the total or 0."""

from collections.abc import Callable

OnStep = Callable[[str, int, int], object]


def unwatched(step: str, done: int, total: int) -> None:
    pass
