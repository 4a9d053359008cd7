"""Converts the values in a file's grade column to grades."""

import re
from collections.abc import Mapping
from decimal import Decimal

import polars as pl

from labelling.formats import limits
from labelling.formats.cells import row_error
from labelling.formats.columns import plain
from labelling.formats.options import AmbiguousFile, quoted

CANT_TELL = "can't tell"
CANT_TELL_WORDS = ("canttell", "cannottell", "unrateable")
NUMBER = re.compile(r"[-+]?(\d{1,30}([.,]\d{0,30})?|[.,]\d{1,30})([eE][-+]?\d{1,2})?", re.ASCII)
TRUTH_VALUES = {"false": 0, "true": 1}


def says_cant_tell(value: str) -> bool:
    return plain(value) in CANT_TELL_WORDS


def _meaning(value: str) -> Decimal | str:
    """Normalises a value, so that `3`, `3.000` and `3,0` are the same, and so are `Exact` and `exact`."""
    if NUMBER.fullmatch(value):
        return Decimal(value.replace(",", "."))
    return " ".join(value.casefold().split())


def to_grades(
    labels: pl.DataFrame,
    *,
    scale: range | None,
    names: Mapping[str, int],
    mapping: Mapping[str, int | None],
    file: str,
) -> pl.Series:
    """Returns the grade of each row's `value`, or null where it has none. Nothing is rounded or clipped."""
    truth = TRUTH_VALUES if scale in (None, range(2)) else {}
    words = {word: grade for word, grade in (truth | dict(names)).items() if not NUMBER.fullmatch(word)}
    grade_by_meaning = {_meaning(value.strip()): grade for value, grade in (*words.items(), *mapping.items())}
    allowed = scale or range(-limits.LARGEST_GRADE, limits.LARGEST_GRADE + 1)
    values = labels["value"].unique(maintain_order=True).to_list()
    grades: dict[str, int | None] = {}
    for value in values:
        meaning = _meaning(value)
        grade = grade_by_meaning.get(meaning, None if not value or says_cant_tell(value) else meaning)
        if isinstance(grade, str) or (
            grade is not None and (grade != int(grade) or int(grade) not in allowed)
        ):
            raise _no_grade(labels, value, values, scale, file)
        grades[value] = None if grade is None else int(grade)
    return labels["value"].replace_strict(grades, return_dtype=pl.Int64)


def _no_grade(
    labels: pl.DataFrame, value: str, values: list[str], scale: range | None, file: str
) -> AmbiguousFile:
    wanted = (
        f"on the scale {scale[0]}–{scale[-1]}" if scale else f"a whole number up to {limits.LARGEST_GRADE}"
    )
    row = labels.filter(pl.col("value") == value).row(0, named=True)
    error = row_error(f"The grade {quoted(value)} is not {wanted}.", row, file)
    return AmbiguousFile(
        error.cause,
        "--map-grade VALUE=GRADE for each value, if the file uses another scale",
        topic="grades",
        choices=sorted(value for value in values if value and not says_cant_tell(value)),
        file=file,
        line=error.line,
    )
