from collections.abc import Mapping
from typing import Any

from calibration.models.endpoint import Endpoint
from core.errors import BadInput
from llm.spec import names_address


def get_endpoint(name: str) -> Endpoint:
    endpoints = {endpoint.name: endpoint for endpoint in Endpoint.objects.all()}
    if name not in endpoints:
        added = ", ".join(endpoints) or "none yet"
        raise BadInput(f"There is no endpoint named {name!r}. The operator has added: {added}.")
    return endpoints[name]


def with_address(options: Mapping[str, Any]) -> dict[str, Any]:
    """A model's options, with the address and key variable of the `endpoint` that they name."""
    if names_address(options):
        raise BadInput("Name one of the operator's endpoints, and no other address.")
    endpoint = get_endpoint(options["endpoint"])
    return {**options, "base_url": endpoint.base_url, "api_key_env": endpoint.api_key_env}
