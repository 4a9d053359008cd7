"""Only the operator's interfaces call these."""

from urllib.parse import urlsplit

from django.db import transaction
from django.utils.text import slugify

from calibration.models.endpoint import Endpoint
from calibration.selectors.endpoints import get_endpoint
from core.errors import Refused
from labelling.free_name import free_name
from llm.spec import EndpointOptions, address_of


@transaction.atomic
def save_endpoint(*, name: str, base_url: str, api_key_env: str = "") -> Endpoint:
    """Adds it, or changes the variable of its key. Its address stays while judges use it."""
    given = {"endpoint": name, "base_url": base_url, **({"api_key_env": api_key_env} if api_key_env else {})}
    base_url, api_key_env = address_of(EndpointOptions.check(given))
    if Endpoint.objects.filter(name=name, judges__isnull=False).exclude(base_url=base_url).exists():
        raise Refused(f"Judges use {name} at its present address. Add the new address under another name.")
    address = {"base_url": base_url, "api_key_env": api_key_env}
    return Endpoint.objects.update_or_create(name=name, defaults=address)[0]


def endpoint_at(*, base_url: str, api_key_env: str) -> Endpoint:
    """The endpoint with this address and key, added under its host's name if it is new."""
    if known := Endpoint.objects.filter(base_url=base_url, api_key_env=api_key_env).first():
        return known
    host = slugify(urlsplit(base_url).netloc.replace(".", "-").replace(":", "-"))[:90] or "endpoint"
    name = free_name(host, Endpoint.objects.values_list("name", flat=True))
    return Endpoint.objects.get_or_create(name=name, base_url=base_url, api_key_env=api_key_env)[0]


@transaction.atomic
def remove_endpoint(*, name: str) -> None:
    endpoint = get_endpoint(name)
    if endpoint.judges.exists():
        raise Refused(f"Judges use {name}, and their record needs it.")
    endpoint.delete()
