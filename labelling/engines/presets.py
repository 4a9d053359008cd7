"""Builds settings for well-known engines from the address of an index.

What the operator gives overrides them.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qs, urlsplit

from labelling.engines.settings import EngineSettings, check_url

PRESETS = {
    "elasticsearch": "Elasticsearch",
    "opensearch": "OpenSearch",
    "solr": "Solr",
    "custom": "Any other HTTP service",
}


def engine_settings(
    preset: str, url: str, search_fields: Sequence[str] = (), **overrides: Any
) -> EngineSettings:
    """Builds an engine's settings.

    `overrides` holds fields of EngineSettings, and the preset fills in the empty ones.
    """
    check_url(url)
    if preset == "solr":
        settings = _solr(url, search_fields, has_body=bool(overrides.get("body")))
    elif preset == "custom":
        settings = EngineSettings(url)
    else:
        settings = _elasticsearch(url, search_fields)
    settings = replace(
        settings, **{name: value for name, value in overrides.items() if value not in (None, "")}
    )
    settings.check()
    return settings


def _elasticsearch(url: str, search_fields: Sequence[str]) -> EngineSettings:
    # multi_match has no syntax of its own, so a query is only ever words. With no fields it searches all.
    match = {"query": "{{query}}", **({"fields": list(search_fields)} if search_fields else {})}
    # A pattern that matches no index would otherwise give an empty result.
    parameters = {"size": "{{depth}}", "allow_no_indices": "false"}
    return EngineSettings(
        url=_completed(url, "" if "/_search" in url else "/_search", parameters),
        body={"query": {"multi_match": match}},
        results_path="hits.hits",
        # All of these come with status 200.
        partial_path="timed_out || _shards.successful < _shards.total || _shards.failed > `0` "
        "|| _clusters.successful < _clusters.total",
        id_path="_id",
        fields_path="_source",
    )


def _solr(url: str, search_fields: Sequence[str], *, has_body: bool) -> EngineSettings:
    # Solr would expand `${…}` in a query, and the header is where it says that results are partial.
    parameters = {"rows": "{{depth}}", "wt": "json", "omitHeader": "false", "expandMacros": "false"}
    if not has_body:
        parameters |= {"q": "{{query}}", "defType": "edismax", "uf": "-*"}
    if search_fields:
        parameters["qf"] = " ".join(search_fields)
    names_handler = not re.search(r"/solr/[^/]+/?$", urlsplit(url).path)
    return EngineSettings(
        url=_completed(url, "" if names_handler else "/select", parameters),
        results_path="response.docs",
        partial_path="responseHeader.partialResults",
    )


def _completed(url: str, path: str, parameters: dict[str, str]) -> str:
    parts = urlsplit(url)
    own = parse_qs(parts.query)
    added = [f"{name}={value}" for name, value in parameters.items() if name not in own]
    query = "&".join(filter(None, [parts.query, *added]))
    return parts._replace(path=parts.path.rstrip("/") + path, query=query, fragment="").geturl()
