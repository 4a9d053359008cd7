"""The kinds of path that commands take."""

from pathlib import Path
from typing import Any

import click

from core.cli.pipes import as_file


class FileOrPipe(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        given = str(super().convert(value, param, ctx))
        if ctx is None or ctx.resilient_parsing:
            return Path(given)
        return as_file(given, param.name if isinstance(param, click.Option) else None)


FILE = click.Path(dir_okay=False, path_type=Path)
# For what is handed to a reader, whose own message says what is wrong with it.
INPUT = FileOrPipe(allow_dash=True)
EXISTING_INPUT = FileOrPipe(exists=True, dir_okay=False, allow_dash=True)
