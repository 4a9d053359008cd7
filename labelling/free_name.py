from collections.abc import Iterable
from itertools import count


def free_name(wanted: str, taken: Iterable[str]) -> str:
    """Returns the first of `wanted`, `wanted-2`, `wanted-3`… that isn't taken."""
    used = set(taken)
    names = (wanted if n == 1 else f"{wanted}-{n}" for n in count(1))
    return next(name for name in names if name not in used)
