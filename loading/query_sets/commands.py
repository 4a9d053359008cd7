from typing import Any

import click

from core.cli.output import json_option, print_json
from core.cli.paths import INPUT
from jobs.foreground import run_in_foreground
from labelling.projects.selectors import get_project
from llm.command_options import CONCURRENCY, budget_options
from loading.formats.command_options import file_options
from loading.query_sets import synthetic
from loading.query_sets.actions import USUAL_SIZE, sample_query_log

count_option = click.option("--count-column", default="", metavar="NAME", help="How many a row stands for.")
seed_option = click.option("--seed", default=0, help="The same seed makes the same choice. [0]")


@click.command("sample-queries")
@click.argument("project")
@click.argument("path", metavar="LOG", type=INPUT)
@click.option(
    "--size", default=USUAL_SIZE, help=f"Queries to draw, a third from each stratum. [{USUAL_SIZE}]"
)
@seed_option
@count_option
@file_options
@json_option
def sample_queries(project: str, as_json: bool, **given: Any) -> None:
    """Add queries from a log's head, torso and tail."""
    opened = get_project(project)
    record = sample_query_log(project=opened, **given)
    if as_json:
        print_json({**record.settings, "queries": record.queries})
    else:
        click.echo(record.summary)


@click.command("synthetic-queries")
@click.argument("project")
@click.argument("spec")
@click.option(
    "--size", default=synthetic.USUAL_SIZE, help=f"Documents to write a query from. [{synthetic.USUAL_SIZE}]"
)
@seed_option
@click.option("--concurrency", type=CONCURRENCY, help=f"Calls at once. [{synthetic.USUAL_CONCURRENCY}]")
@budget_options
def synthetic_queries(project: str, **given: Any) -> None:
    """Have a model write queries from documents.

    SPEC is openai=MODEL[,endpoint=NAME] or openai=MODEL,base_url=URL[,api_key_env=VAR], as for a judge.
    """
    opened = get_project(project)
    job = synthetic.start_synthesis(project=opened, operator=True, background=False, **given)
    click.echo(run_in_foreground(job).result["summary"])
