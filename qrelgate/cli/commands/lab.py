import re
from pathlib import Path
from typing import Any

import click

from calibration.actions.lab_jobs import start_probes, start_tryout
from calibration.actions.practice import choose_examples, draft_judge, queue_practice_set
from calibration.actions.unsealing import open_sample_in_lab
from calibration.selectors.examples import find_pair
from calibration.selectors.judges import get_judge
from calibration.selectors.lab_pairs import lab_pairs, practice_state
from calibration.selectors.questions import messages_for
from calibration.selectors.tryouts import get_version
from core.cli.output import json_option, print_json
from core.cli.paths import EXISTING_INPUT
from core.wording import counted
from labelling.formats.source import Source
from labelling.selectors.projects import get_project
from qrelgate.cli.budget_options import budget_options
from qrelgate.cli.commands import lab_findings
from qrelgate.cli.lab_options import judge_arguments, sample_option, version_option
from qrelgate.cli.progress import run_in_foreground


@click.group(commands=lab_findings.COMMANDS)
def lab() -> None:
    """Find out why a judge differs from people, and improve it, without spending the sealed sample."""


@lab.command()
@click.argument("project")
@click.option("--queue", is_flag=True, help="Put it before people, two a pair.")
def practice(project: str, queue: bool) -> None:
    """Show how much of the practice set is labelled."""
    found = get_project(project)
    if queue:
        queue_practice_set(project=found)
    state = practice_state(found, lab_pairs(found))
    click.echo(f"Two people have labelled {state.labelled} of the {state.pairs} practice pairs.")
    if state.labels_missing:
        click.echo(f"The queue is waiting for {counted(state.labels_missing, 'more label')}.")


@lab.command("try")
@judge_arguments
@version_option
@sample_option
@budget_options
@json_option
def try_out(
    project: str, judge: str, version: int | None, sample: bool, as_json: bool, **limits: Any
) -> None:
    """Try a judge on the practice set, and show its versions side by side."""
    newest = get_judge(get_project(project), judge)
    run_in_foreground(
        start_tryout(judge=get_version(newest, version), sample=sample, background=False, **limits)
    )
    lab_findings.print_versions(newest, sample=sample, version=version, as_json=as_json)


@lab.command()
@judge_arguments
@budget_options
@json_option
def probe(project: str, judge: str, as_json: bool, **limits: Any) -> None:
    """Measure how often pasted query words, a planted instruction, padding or asking again moves a grade."""
    newest = get_judge(get_project(project), judge)
    rates = run_in_foreground(start_probes(judge=newest, background=False, **limits)).result["rates"]
    if as_json:
        print_json({"version": newest.version, "rates": rates})
    else:
        click.echo("\n".join(rate["sentence"] for rate in rates))


@lab.command()
@judge_arguments
@click.argument("pairs", nargs=-1, metavar="[PAIR[=GRADE[:REASON]]]...")
@click.option("--clear", is_flag=True, help="Remove them all.")
def examples(project: str, judge: str, pairs: tuple[str, ...], clear: bool) -> None:
    """Show a judge's examples, or replace them with these practice pairs, as a new version.

    PAIR is a number from `qrelgate lab disagreements`. The grade and reason are the people's unless given.
    """
    if clear and pairs:
        raise click.UsageError("Give either pairs or --clear.")
    chosen, newest = list(map(_choice, pairs)), get_judge(get_project(project), judge)
    if chosen or clear:
        newest = choose_examples(judge=newest, chosen=chosen)
    click.echo(f"Examples of {newest}: {len(newest.examples) or 'none'}")
    for example in newest.examples:
        click.echo("{pair}={grade}:{reason}".format(**example))


def _choice(text: str) -> dict[str, Any]:
    written = re.fullmatch(r"(?P<pair>\d{1,18})(=(?P<grade>\d{1,3})(:(?P<reason>.*))?)?", text)
    if not written:
        raise click.UsageError(f"Write an example as PAIR, PAIR=GRADE or PAIR=GRADE:REASON, not {text!r}.")
    given = {name: value for name, value in written.groupdict().items() if value is not None}
    return {name: value if name == "reason" else int(value) for name, value in given.items()}


@lab.command()
@judge_arguments
@click.argument("query", default="")
@click.argument("document", default="")
@click.option("--prompt", type=EXISTING_INPUT, help="It isn't saved.")
@json_option
def messages(project: str, judge: str, query: str, document: str, prompt: Path | None, as_json: bool) -> None:
    """Print the exact messages that a model gets for a pair, given by its ids."""
    newest = get_judge(get_project(project), judge)
    draft = draft_judge(judge=newest, prompt=Source(prompt).text() if prompt else None)
    sent = messages_for(draft, find_pair(newest.project, query, document))
    if as_json:
        print_json({"messages": sent})
    else:
        click.echo("\n\n".join("[{role}]\n{content}".format(**message) for message in sent))


@lab.command()
@click.argument("project")
@click.option("--confirm", is_flag=True, help="Without it, the warning is printed and nothing changes.")
def unseal(project: str, confirm: bool) -> None:
    """Open the sample's pairs to the lab. The next calibration then needs a new sample."""
    found = get_project(project)
    pairs = open_sample_in_lab(project=found, confirmed=confirm)
    click.echo(f"The sample's {pairs:,} pairs are unsealed. Give the lab's commands --sample to see them.")
