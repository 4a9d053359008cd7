"""A judge in one line: `openai=MODEL`, `mock`, `recorded=FILE` or `module:Class`, and then its options."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from core.errors import BadInput
from core.web_address import is_web_address

OPENAI_URL = "https://api.openai.com/v1"
CLASS_PATH = re.compile(r"\w+(\.\w+)*:\w+")
FORMS = "openai=MODEL[,base_url=URL,api_key_env=VAR], mock, recorded=FILE or module:Class"
Check = Callable[[str], Any]


def number(kind: type[int] | type[float], low: float, high: float) -> Check:
    def check(text: str) -> float:
        try:
            value = kind(text)
        except ValueError:
            value = low - 1
        if not low <= value <= high:
            raise ValueError(f"a {'whole ' if kind is int else ''}number from {low:,} to {high:,}")
        return value

    return check


def matching(pattern: str, wanted: str) -> Check:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(wanted)
        return text

    return check


def web_address(text: str) -> str:
    if not is_web_address(text) or not re.fullmatch(r"[!-~]{1,500}", text) or re.search(r"[@?#]", text):
        raise ValueError(
            "an http or https address with no password or query, such as http://localhost:8080/v1"
        )
    return text.rstrip("/")


# Sent to the model.
PARAMETERS: dict[str, Check] = {
    "temperature": number(float, 0, 2),
    "top_p": number(float, 0, 1),
    "seed": number(int, 0, 2**31 - 1),
    "max_tokens": number(int, 1, 200_000),
    "reasoning_effort": matching(r"[a-z]{1,20}", "a word such as low or high"),
}
# These can't change a grade, so they are no part of a version or a fingerprint.
RUNNING: dict[str, Check] = {
    "input_price": number(float, 0, 100_000),
    "output_price": number(float, 0, 100_000),
    "timeout": number(float, 0.1, 3600),
    "retries": number(int, 0, 100),
}
# Only the operator may give these.
ADDRESS: dict[str, Check] = {
    "base_url": web_address,
    "api_key_env": matching(r"[A-Z_][A-Z0-9_]{0,99}", "the name of a variable, in capitals, and not the key"),
}
MODEL_OPTIONS = {
    **ADDRESS,
    "endpoint": matching(r"[\w-]{1,100}", "an endpoint's name"),
    **PARAMETERS,
    **RUNNING,
}
JUDGE_OPTIONS = {**MODEL_OPTIONS, "max_document_chars": number(int, 100, 10**8)}


@dataclass(frozen=True)
class Spec:
    kind: str
    # The model, the file or the class.
    target: str
    options: dict[str, Any]


def checked(options: Mapping[str, str], checks: Mapping[str, Check]) -> dict[str, Any]:
    """Values are never quoted back, since one may be a key given by mistake."""
    values = {}
    for name, text in options.items():
        if name not in checks:
            raise BadInput(f"There is no option {name[:30]}. The options are {', '.join(checks)}.")
        try:
            values[name] = checks[name](text)
        except ValueError as wanted:
            raise BadInput(f"{name} must be {wanted}.") from None
    if ("input_price" in values) != ("output_price" in values):
        raise BadInput("Give both input_price and output_price, in US dollars for a million tokens.")
    return values


def split_options(items: list[str]) -> dict[str, str]:
    options: dict[str, str] = {}
    for place, item in enumerate(filter(str.strip, items), 1):
        name, equals, value = map(str.strip, item.partition("="))
        if not equals or name in options:
            raise BadInput(f"Option {place} must be written as name=value, and given once.")
        options[name] = value
    return options


def parse_spec(text: str, checks: Mapping[str, Check] = JUDGE_OPTIONS) -> Spec:
    if len(text) > 4000 or not text.isprintable():
        raise BadInput("A judge's spec is one line of at most 4,000 characters.")
    head, *items = text.strip().split(",")
    kind, _, target = map(str.strip, head.partition("="))
    if kind == "recorded" and target:
        return Spec(kind, text.partition("=")[2].strip(), {})
    if kind == "openai" and 0 < len(target) <= 200:
        return Spec(kind, target, checked(split_options(items), checks))
    if text.strip() == "mock":
        return Spec(kind, "", {})
    if CLASS_PATH.fullmatch(head) and len(head) <= 200:
        return Spec("code", head, split_options(items))
    raise BadInput(f"A judge is written as {FORMS}.")


def address_of(options: Mapping[str, Any]) -> tuple[str, str]:
    """The URL, and the key's variable. OPENAI_API_KEY goes nowhere but to OpenAI, unless it is named."""
    base_url = options.get("base_url", OPENAI_URL)
    return base_url, options.get("api_key_env", "OPENAI_API_KEY" if base_url == OPENAI_URL else "")
