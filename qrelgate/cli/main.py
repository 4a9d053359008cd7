"""The `qrelgate` program. It imports only the command that is called."""

import ast
import atexit
import gc
import os
import pkgutil
import sys
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast

import click

from core.disk import DISK_FULL, is_disk_full
from core.errors import Failure
from qrelgate.cli.sections import COMMANDS, SECTIONS, Entry


class Program(click.Group):
    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        entry = COMMANDS.get(name)
        if entry is None:
            return None
        if entry.needs_django:
            from core.cli.database import django_started

            context.meta.setdefault("resources", ExitStack()).enter_context(django_started())
        return cast(click.Command, pkgutil.resolve_name(entry.path))

    def invoke(self, context: click.Context) -> Any:
        # Imports and calls in flight are many objects and little garbage. Searching them as often as Python
        # does would take a tenth of a short command, and a third of a judge's job.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        try:
            # Click would close the context's own resources too late for their failures to be reported here.
            with context.meta.setdefault("resources", ExitStack()):
                return super().invoke(context)
        except Failure as failure:
            click.echo(failure.terminal_message, err=True)
            context.exit(failure.exit_status)
        except KeyboardInterrupt:
            click.echo("Interrupted before the end. What was stored is kept.", err=True)
            context.close()
            # A thread that is asking a judge would wait for this one for ever, and Python for that thread.
            os._exit(3)
        except Exception as error:
            if not is_disk_full(error):
                raise
            click.echo(DISK_FULL, err=True)
            context.exit(3)
        finally:
            # Only a command that has imported this module can have made a notification.
            if sending := sys.modules.get("labelling.notifications.sending"):
                sending.deliver_waiting()

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, entries in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(f"{entry.name:17}", _summary(entry)) for entry in entries])


def _summary(entry: Entry) -> str:
    """The first sentence of a command's help. It is read from the source, as importing them all is slow."""
    module, function = entry.path.split(":")
    spec = find_spec(module)
    assert spec and spec.origin
    body = ast.parse(Path(spec.origin).read_bytes()).body
    [found] = (node for node in body if isinstance(node, ast.FunctionDef) and node.name == function)
    return click.Command(entry.name, help=ast.get_docstring(found)).get_short_help_str(120)


@click.group(
    cls=Program,
    # Click suggests the nearest of these names for a mistyped one.
    commands={name: click.Command(name) for name in COMMANDS},
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="qrelgate")
def main() -> None:
    """Relevance labels from people, and from an LLM judge that has proved it agrees with them."""
