from typing import Any

import click

from core.cli.paths import INPUT
from core.cli.pipes import as_file
from evaluation.actions.evaluate_files import evaluate_files
from evaluation.formats.catalogue import SOURCES
from evaluation.stats.options import Options
from labelling.formats.options import ReadOptions
from qrelgate.cli.budget_options import budget_options
from qrelgate.cli.evaluation_options import evaluation_options
from qrelgate.cli.evaluation_output import shows_report
from qrelgate.cli.file_options import file_options
from qrelgate.cli.pairwise_options import Pairwise, pairwise_options
from qrelgate.cli.pairwise_progress import carry_out


@click.command()
@click.argument("runs", nargs=-1, metavar="[RUN]...")
@click.option("--qrels", type=INPUT, metavar="FILE", help="Score run files against these labels.")
@click.option(
    "--project", metavar="PROJECT", help="Score a project's runs, all or those named, and save the result."
)
@click.option(
    "--source",
    type=click.Choice(SOURCES),
    help="With --project: whose labels count.  [default: all]",
)
@click.option(
    "--judge-qrels",
    type=INPUT,
    metavar="FILE",
    help="With --qrels: a judge's labels. They fill the holes, and a difference must hold on them alone too.",
)
@click.option("-q", "--queries", type=INPUT, metavar="FILE", help="With --qrels: the queries' text and tags.")
@click.option("-p", "--documents", type=INPUT, metavar="FILE", help="With --qrels: the documents.")
@shows_report
@evaluation_options
@pairwise_options
@budget_options
@file_options
def evaluate(
    runs: tuple[str, ...],
    project: str | None,
    source: str | None,
    settings: Options,
    options: ReadOptions,
    pairwise: Pairwise | None,
    **files: Any,
) -> dict[str, Any]:
    """Did search get better? Score runs, and test each against the first, the baseline."""
    limits = {name: files.pop(name) for name in ("max_cost", "max_tokens", "max_judgments")}
    if project is not None:
        if any(files.values()):
            raise click.UsageError("--project takes no --qrels, --judge-qrels, --queries or --documents.")
        from core.cli.database import open_database

        open_database()
        from qrelgate.cli.commands.evaluate_project import report_on_project

        return report_on_project(project, runs, settings, source or "all", pairwise, limits)
    if not files["qrels"] or not runs:
        raise click.UsageError("Give --qrels FILE and at least one run, or --project PROJECT.")
    if source:
        raise click.UsageError("--source goes with --project.")
    paths = [as_file(run) for run in runs]
    plan = pairwise.on_files(paths, files["queries"], files["documents"], options) if pairwise else None
    report = evaluate_files(
        runs=paths,
        options=settings,
        reading=options,
        on_note=lambda note: click.echo(note, err=True),
        **files,
    )
    return {**report, "pairwise": carry_out(plan, limits)} if plan else report
