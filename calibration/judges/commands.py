import re
import shlex
from pathlib import Path

import click

from calibration.gate.selectors import listed_judges
from calibration.gate.status import valid_freeze
from calibration.judges.actions import create_judge
from calibration.judges.selectors import versions_of
from core.cli.output import print_table
from core.cli.paths import EXISTING_INPUT
from core.cli.pipes import as_file
from core.text_files import Source
from labelling.projects.selectors import get_project


@click.command()
@click.argument("project")
@click.argument("name")
@click.argument("spec")
@click.option("--prompt", type=EXISTING_INPUT, help="Instructions, as text.")
def judge(project: str, name: str, spec: str, prompt: Path | None) -> None:
    """Add a judge, or edit it as a new version.

    \b
    SPEC is one of:
      openai=MODEL[,base_url=URL,api_key_env=VAR,...]   a model at an OpenAI-compatible endpoint
      mock                                              keyword overlap
      recorded=FILE                                     grades from a file
      module:Class[,option=value...]                    your own code
    """
    found = get_project(project)
    if recorded := re.fullmatch(r"recorded=(.+)", spec):
        spec = f"recorded={as_file(recorded[1])}"
    before = versions_of(found, name).first() if name.isprintable() else None
    made = create_judge(
        project=found, name=name, spec=spec, prompt=Source(prompt).text() if prompt else None, operator=True
    )
    news = (
        f"{made} stands: nothing changed that could change a grade." if made == before else f"Saved {made}."
    )
    step = "label" if valid_freeze(made) else "calibrate"
    click.echo(f"{news} Next: {shlex.join(['qrelgate', step, project, name])}")


@click.command()
@click.argument("project")
def judges(project: str) -> None:
    """List a project's judges."""
    found = get_project(project)
    rows = [(row.judge.name, row.judge.version, row.status, row.judge.spec) for row in listed_judges(found)]
    print_table(["Judge", "Version", "Standing", "Spec"], rows)
