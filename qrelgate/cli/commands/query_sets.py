from datetime import datetime
from pathlib import Path
from typing import Any

import click

from calibration.actions import synthetic
from core.cli.output import json_option, print_json, print_table
from core.cli.paths import INPUT
from evaluation.actions.interactions import USUAL_DAYS, USUAL_KINDS, USUAL_MIN_COUNT, load_interactions
from evaluation.selectors import cross_check as checks
from labelling.actions.query_sets import USUAL_SIZE, sample_query_log
from labelling.selectors.projects import get_project
from qrelgate.cli.budget_options import CONCURRENCY, budget_options
from qrelgate.cli.file_options import file_options
from qrelgate.cli.progress import run_in_foreground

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


@click.command("cross-check")
@click.argument("project")
@click.argument("path", metavar="[LOG]", type=INPUT, required=False)
@click.option(
    "--min-count",
    default=USUAL_MIN_COUNT,
    help=f"Interactions that a pair needs for a label. [{USUAL_MIN_COUNT}]",
)
@click.option("--days", default=USUAL_DAYS, help=f"Days to look back. [{USUAL_DAYS}]")
@click.option("--until", type=click.DateTime(["%Y-%m-%d"]), help="The last of those days. [the log's last]")
@click.option(
    "--positive",
    multiple=True,
    metavar="KIND",
    default=USUAL_KINDS,
    help=f"A kind that counts as positive. Repeat it. [{', '.join(USUAL_KINDS)}]",
)
@click.option("--kind-column", default="", metavar="NAME", help="The kind of interaction.")
@click.option("--time-column", default="", metavar="NAME", help="When it happened.")
@count_option
@file_options
@json_option
def cross_check(project: str, path: Path | None, until: datetime | None, as_json: bool, **given: Any) -> None:
    """Compare the qrels with a log of clicks and other interactions, or with the last one loaded."""
    opened = get_project(project)
    if path:
        columns = {role: given.pop(f"{role}_column") for role in ("kind", "time", "count")}
        load_interactions(
            project=opened, path=path, until=until.date() if until else None, columns=columns, **given
        )
    check = checks.cross_check(opened)
    if as_json:
        print_json(check)
        return
    kappa = "undefined" if check["kappa"] is None else f"{check['kappa']:.2f}"
    click.echo(f"{check['summary']}\n{check['sentence']}")
    click.echo(f"Cohen's kappa on {check['pairs']:,} pairs: {kappa}. With no grade: {check['ungraded']:,}.")
    rows = [
        (
            row["text"],
            row["document"],
            "chose" if row["chosen"] else "passed over",
            row["interactions"],
            row["grade"],
        )
        for row in check["disagreements"]
    ]
    if rows:
        print_table(["Query", "Document", "Searchers", "Times", "Grade"], rows)
