"""A model at an endpoint, and what its tokens cost."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from math import ceil
from typing import Any, Protocol

from core.errors import Refused
from llm.budget import Budget
from llm.spec import ClientOptions, SentOptions, address_of

# What Anthropic and OpenAI charge for a token that they write to their cache, against a plain one.
CACHE_WRITE_FACTOR = 1.25


class Price(Protocol):
    def __call__(self, sent: int, cached: int, written: int, cache_writes: int = 0, /) -> float:
        """US dollars for a call. Tokens read from the cache and written to it are among the `sent`."""


def free(sent: int, cached: int, written: int, cache_writes: int = 0) -> float:
    return 0.0


def find_price(
    model: str, base_url: str, input_price: float | None = None, output_price: float | None = None
) -> Price | None:
    """Finds a model's price: the one given for a million tokens, else its provider's, else its maker's."""
    if input_price is not None and output_price is not None:

        def given(sent: int, cached: int, written: int, cache_writes: int = 0) -> float:
            surcharge = cache_writes * (CACHE_WRITE_FACTOR - 1)
            return ((sent + surcharge) * input_price + written * output_price) / 1e6

        return given

    from genai_prices import Usage, calc_price

    for provider_url in (base_url, None):
        with suppress(LookupError):
            listed = calc_price(Usage(input_tokens=1), model, provider_api_url=provider_url).model_price
            break
    else:
        return None

    def total(sent: int, **others: int) -> float:
        return float(listed.calc_price(Usage(input_tokens=sent, **others))["total_price"])

    # The library's sum costs half as much as a whole call. Rates change only at whole thousands of tokens.
    @cache
    def rates(size: int) -> tuple[float, float, float, float, float]:
        fee, plain = total(0), total(size)
        per_cached = (total(size, cache_read_tokens=size) - fee) / size
        surcharge = max(total(size, cache_write_tokens=size) - plain, 0) / size
        return fee, (plain - fee) / size, per_cached, total(size, output_tokens=1) - plain, surcharge

    def price(sent: int, cached: int, written: int, cache_writes: int = 0) -> float:
        fee, per_sent, per_cached, per_written, surcharge = rates(max(ceil(sent / 1000), 1) * 1000)
        cached = min(cached, sent)
        prompt = (sent - cached) * per_sent + cached * per_cached + cache_writes * surcharge
        return fee + prompt + written * per_written

    return price


@dataclass(frozen=True, repr=False)
class Secrets:
    """An endpoint's stored key and extra headers."""

    key: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Model:
    """A model at an endpoint, and how to call it."""

    name: str
    base_url: str
    api_key_env: str = ""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    timeout: float = 120
    retries: int = 8
    input_price: float | None = None
    output_price: float | None = None
    # The operator's `extra_body`, and the digests of their `extra_headers`.
    extras: Mapping[str, Any] = field(default_factory=dict)
    # It is called only to connect, so that a price or an estimate needs no key.
    secrets: Callable[[], Secrets] = Secrets

    @classmethod
    def of(cls, name: str, options: Mapping[str, Any]) -> "Model":
        """Builds a model from the checked options of a spec."""
        return cls(
            name,
            *address_of(options),
            parameters={key: options[key] for key in SentOptions.model_fields if key in options},
            **{k: options[k] for k in ClientOptions.model_fields if k in options},
        )

    @cached_property
    def price(self) -> Price | None:
        return find_price(self.name, self.base_url, self.input_price, self.output_price)

    def require_price(self, budget: Budget) -> None:
        if budget.limits_cost and self.price is None:
            raise Refused(
                f"No price is known for {self.name}, so a limit on cost can't be kept. Give the judge "
                "input_price=X,output_price=Y, in US dollars for a million tokens: that keeps its freeze. "
                "Or limit tokens or judgments."
            )
