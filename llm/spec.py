"""Reads a spec: one line such as `openai=MODEL,temperature=0`, `mock` or `module:Class,option=value`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator

from core.errors import BadInput
from core.web_address import is_web_address

OPENAI_URL = "https://api.openai.com/v1"
LONGEST_SPEC = 4000
LONGEST_NAME = 200

# Python's own reading of numbers, under which "1.0" is no whole number.
Whole = Annotated[int | None, BeforeValidator(int)]
Number = Annotated[float | None, BeforeValidator(float)]


@dataclass(frozen=True)
class Spec:
    """A spec cut at its commas. What comes before the first is `name=target`, or a name alone."""

    text: str
    head: str
    name: str
    target: str
    rest: list[str]

    @classmethod
    def parse(cls, text: str) -> Self:
        head, *rest = text.strip().split(",")
        name, _, target = map(str.strip, head.partition("="))
        return cls(text, head, name, target, rest)

    @property
    def names_model(self) -> bool:
        return self.name == "openai" and 0 < len(self.target) <= LONGEST_NAME

    @property
    def names_class(self) -> bool:
        return len(self.head) <= LONGEST_NAME and bool(re.fullmatch(r"\w+(\.\w+)*:\w+", self.head))

    def one_line(self) -> Self:
        """Returns the spec, or raises BadInput if it is too long or has control characters."""
        if len(self.text) > LONGEST_SPEC or not self.text.isprintable():
            raise BadInput(f"A judge's spec is one line of at most {LONGEST_SPEC:,} characters.")
        return self

    def options(self, *, no_target: bool = False) -> dict[str, str]:
        """The options as text. With `no_target` they start at the first `=`, as in `mock=margin=0.1`."""
        options: dict[str, str] = {}
        written = [self.target, *self.rest] if no_target else self.rest
        for place, option in enumerate(filter(str.strip, written), 1):
            name, equals, value = map(str.strip, option.partition("="))
            if not equals or name in options:
                raise BadInput(f"Option {place} must be written as name=value, and given once.")
            options[name] = value
        return options


def between(low: float, high: float, *, whole: bool = False) -> Any:
    """An optional number within bounds, as a field of `Options`."""
    wanted = f"a {'whole ' if whole else ''}number from {low:,} to {high:,}"
    return Field(None, ge=low, le=high, description=wanted)


class Options(BaseModel):
    """The options that a spec may have. A field's description ends the sentence "NAME must be …"."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def check(cls, given: Mapping[str, str]) -> dict[str, Any]:
        """Returns the given options as typed values, in their order.

        An error never quotes a value, since one may be a key given by mistake.
        """
        try:
            options = cls.model_validate(given)
        except ValidationError as error:
            wrong = {problem["loc"][0] for problem in error.errors() if problem["loc"]}
            name = next((name for name in given if name in wrong), "")
            if field := cls.model_fields.get(name):
                raise BadInput(f"{field.title or name} must be {field.description}.") from None
            known = ", ".join(name for name in cls.model_fields if name not in AddressOptions.model_fields)
            raise BadInput(f"There is no option {name[:30]}. The options are {known}.") from None
        if ("input_price" in given) != ("output_price" in given):
            raise BadInput("Give both input_price and output_price, in US dollars for a million tokens.")
        return {name: getattr(options, name) for name in given}


class AddressOptions(Options):
    """Where the calls go, and with which key. Only the operator may give these."""

    base_url: str | None = Field(
        None,
        pattern=r"^[!-~]{1,500}$",
        title="The address",
        description="an http or https address such as http://localhost:8080/v1, with no password, "
        "and no query but ?api-version=",
    )
    api_key_env: str | None = Field(
        None,
        pattern=r"^[A-Z_][A-Z0-9_]{0,99}$",
        title="The key's variable",
        description="the name of a variable, in capitals, and not the key",
    )

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, text: str) -> str:
        found = re.fullmatch(r"([^@?#]+)(\?api-version=[\w.-]+)?", text)
        if not found or not is_web_address(text):
            raise ValueError
        # Providers' consoles show the address of the whole call.
        return found[1].rstrip("/").removesuffix("/chat/completions") + (found[2] or "")


class EndpointOptions(AddressOptions):
    endpoint: str | None = Field(None, pattern=r"^[A-Za-z0-9_-]{1,100}$", description="an endpoint's name")


class SentOptions(Options):
    """The parameters that are sent to the model."""

    temperature: Number = between(0, 2)
    top_p: Number = between(0, 1)
    seed: Whole = between(0, 2**31 - 1, whole=True)
    max_tokens: Whole = between(1, 200_000, whole=True)
    reasoning_effort: str | None = Field(
        None, pattern=r"^[a-z]{1,20}$", description="a word such as low or high"
    )


class ClientOptions(Options):
    """How calls are made and priced. These can't change an answer, so no fingerprint has them."""

    input_price: Number = between(0, 100_000)
    output_price: Number = between(0, 100_000)
    timeout: Number = between(0.1, 3600)
    retries: Whole = between(0, 100, whole=True)


class ModelOptions(ClientOptions, SentOptions, EndpointOptions):
    """All that may follow `openai=MODEL`. A feature adds its own in a subclass."""


def names_address(options: Mapping[str, Any]) -> bool:
    return any(name in options for name in AddressOptions.model_fields)


def address_of(options: Mapping[str, Any]) -> tuple[str, str]:
    """Returns the URL and the key's variable. OPENAI_API_KEY goes only to OpenAI, unless it is named."""
    base_url = options.get("base_url", OPENAI_URL)
    return base_url, options.get("api_key_env", "OPENAI_API_KEY" if base_url == OPENAI_URL else "")
