"""Finds the one JSON answer in the text of a model's reply."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import orjson

# A reply that is one object, perhaps in a code fence or after thinking. Some chat templates put `<think>`
# in the prompt, so that the reply has only its end.
PLAIN = re.compile(r"\s*+(?:(?![{`]).*?</think>\s*)?(?:```(?:json)?(.*)```\s*|(.*))", re.DOTALL)
THINKING = r"think(?:ing)?|thought|reasoning"
LANDMARK = re.compile(rf'<(?P<opens>{THINKING})>|(?P<closes></(?:{THINKING})>)|\{{\s*"', re.IGNORECASE)
# It allows a line break inside a string, which models write and JSON forbids.
LENIENT = json.JSONDecoder(strict=False)
MOST_BROKEN_OBJECTS = 100
NOT_AN_OBJECT = "The reply was not a JSON object."


class Unusable(Exception):
    """The model replied, but not with an answer. The message is the cause."""


def find_answer(text: str, fields: Collection[str] = ()) -> dict[str, Any]:
    """Returns the one answer outside the thinking. An object with none of the `fields` is no answer."""
    if plain := PLAIN.fullmatch(text):
        with suppress(orjson.JSONDecodeError):
            if isinstance(whole := orjson.loads(plain[1] or plain[2] or ""), dict):
                return whole
    answers = [found for found in _objects(text) if not fields or found.keys() & fields]
    if not answers:
        raise Unusable(NOT_AN_OBJECT)
    if any({**answer, "reason": ""} != {**answers[0], "reason": ""} for answer in answers):
        raise Unusable("The reply had two different answers.")
    return answers[0]


def _objects(text: str) -> list[dict[str, Any]]:
    """The objects outside the thinking. There are none if one is broken, since it may have differed."""
    found: list[dict[str, Any]] = []
    place = broken = 0
    while broken < MOST_BROKEN_OBJECTS and (mark := LANDMARK.search(text, place)):
        place = mark.end()
        if mark["opens"]:
            end = re.compile(f"</{mark['opens']}>", re.IGNORECASE).search(text, place)
            if end is None:
                raise Unusable("The reply ended in the middle of its thinking.")
            place = end.end()
        elif mark["closes"]:
            found, broken = [], 0
        else:
            try:
                value, place = LENIENT.raw_decode(text, mark.start())
                found.append(value)
            except (ValueError, RecursionError):
                broken += 1
    return [] if broken else found
