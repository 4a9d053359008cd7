from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from calibration.judges.budget import Budget
from calibration.judges.prices import Price, find_price
from calibration.judges.spec import PARAMETERS, address_of
from core.errors import Refused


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

    @classmethod
    def of(cls, name: str, options: Mapping[str, Any]) -> "Model":
        """From the checked options of a spec."""
        return cls(
            name,
            *address_of(options),
            parameters={key: options[key] for key in PARAMETERS if key in options},
            **{k: options[k] for k in ("timeout", "retries", "input_price", "output_price") if k in options},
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
