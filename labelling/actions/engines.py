"""Saves and removes search engines. Only the operator may call these."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from core.errors import BadInput
from core.fields import max_length_of
from labelling.engines.presets import engine_settings
from labelling.models.engine import Engine
from labelling.models.project import Project
from labelling.selectors.engines import get_engine

ONLY_THE_OPERATOR = "Only the operator may add, change or remove an engine."


def save_engine(
    *, project: Project, name: str, preset: str, url: str, search_fields: Sequence[str] = (), **overrides: Any
) -> Engine:
    """Adds an engine, or replaces the one of that name. `overrides` holds fields of EngineSettings."""
    longest = max_length_of(Engine, "name")
    if not re.fullmatch(r"[-\w]+", name, re.ASCII) or len(name) > longest:
        raise BadInput(f"An engine's name is up to {longest} letters, digits, dashes and underscores.")
    settings = asdict(engine_settings(preset, url, search_fields, **overrides))
    return project.engines.update_or_create(name=name, defaults={"preset": preset, "settings": settings})[0]


def remove_engine(*, project: Project, name: str) -> None:
    """Removes an engine. Its runs stay, each with the settings that it was fetched with."""
    get_engine(project, name).delete()
