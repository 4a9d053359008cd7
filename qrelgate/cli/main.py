import atexit
import gc
import os
from typing import Any

import click

from core.disk import DISK_FULL, is_disk_full
from core.errors import Failure
from qrelgate.cli.sections import SECTIONS


class Program(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except Failure as failure:
            click.echo(str(failure), err=True)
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

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, commands in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [(f"{command.name:17}", command.get_short_help_str(120)) for command in commands]
                )


@click.group(
    cls=Program,
    commands=[command for section in SECTIONS.values() for command in section],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="qrelgate")
def main() -> None:
    """Relevance labels from people, and from an LLM judge that has proved it agrees with them."""
    # Imports and calls in flight are many objects and little garbage. Searching them as often as Python does
    # would take a tenth of a short command, and a third of a judge's job.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
