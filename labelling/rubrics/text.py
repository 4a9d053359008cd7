"""A rubric's text and its checks, independent of the database."""

import json
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.errors import BadInput
from core.storable import UNSTORABLE

SCALES = {"binary": 2, "0-3": 4, "0-5": 6}
USUAL_SCALE = "0-3"
HIGHEST_GRADE = max(SCALES.values()) - 1
STARTERS = Path(__file__).parent / "starters"
MAX_TEXT = 20_000


@dataclass(frozen=True)
class RubricText:
    instructions: str
    grades: list[dict[str, str]]
    relevant_from: int


def starter_rubric(scale: str = USUAL_SCALE) -> RubricText:
    return read_rubric(STARTERS / f"{scale}.toml")


def read_rubric(path: Path) -> RubricText:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return check_rubric(json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text))
    except (OSError, ValueError, RecursionError, BadInput) as error:
        raise BadInput(f"can't be read as a rubric, in TOML or JSON: {error}", file=path.name) from error


def check_rubric(submitted: Any) -> RubricText:
    grades = submitted.get("grades") if isinstance(submitted, dict) else None
    if not isinstance(grades, list) or not all(isinstance(grade, dict) for grade in grades):
        raise BadInput(
            "A rubric needs `grades`: a list, lowest first, each with a name, description and example."
        )
    if len(grades) not in SCALES.values():
        raise BadInput(f"A rubric has 2, 4 or 6 grades (binary, 0–3 or 0–5), not {len(grades)}.")
    for number, grade in enumerate(grades):
        if grade.get("grade", number) != number:
            raise BadInput(
                f"Grade {grade['grade']} stands where grade {number} should: list them from 0 upwards."
            )
    checked = [
        {
            part: _text(grade.get(part, ""), f"The {part} of grade {n}")
            for part in ("name", "description", "example")
        }
        for n, grade in enumerate(grades)
    ]
    if len({grade["name"].casefold() for grade in checked} - {""}) < len(checked):
        raise BadInput("Each grade needs a name of its own.")
    relevant_from = submitted.get("relevant_from", len(grades) // 2)
    if type(relevant_from) is not int or not 0 < relevant_from < len(grades):
        raise BadInput(f"`relevant_from` must be a grade from 1 to {len(grades) - 1}.")
    return RubricText(_text(submitted.get("instructions", ""), "The instructions"), checked, relevant_from)


def _text(value: Any, what: str) -> str:
    if not isinstance(value, str) or UNSTORABLE.search(value) or len(value) > MAX_TEXT:
        raise BadInput(f"{what} must be text of at most {MAX_TEXT:,} characters.")
    return value.replace("\r\n", "\n").strip()
