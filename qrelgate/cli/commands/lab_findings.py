"""The commands of `qrelgate lab` that only read."""

from dataclasses import asdict

import click

from calibration.api.lab_serializers import (
    ChangedPairSerializer,
    JudgedPairSerializer,
    TriedVersionSerializer,
)
from calibration.models.judge import Judge
from calibration.selectors.confusions import people_confusions
from calibration.selectors.judges import get_judge
from calibration.selectors.leanings import require_leanings
from calibration.selectors.tryouts import Judged, load_lab
from calibration.selectors.versions import compare_versions, require_changes
from core.cli.output import json_option, print_json, print_table
from labelling.selectors.projects import get_project
from qrelgate.cli.lab_options import judge_arguments, sample_option, version_option

PAIR_HEADER = ["Pair", "Query", "Document", "People"]


@click.command()
@judge_arguments
@sample_option
@json_option
def versions(project: str, judge: str, sample: bool, as_json: bool) -> None:
    """Show a judge's versions side by side: kappa, cost, time and changed pairs."""
    print_versions(get_judge(get_project(project), judge), sample=sample, version=None, as_json=as_json)


def print_versions(judge: Judge, *, sample: bool, version: int | None, as_json: bool) -> None:
    rows = compare_versions(load_lab(judge, sample=sample, versions=[version]))
    if as_json:
        print_json({"versions": TriedVersionSerializer(rows, many=True).data})
        return
    print_table(
        ["Version", "Pairs", "Judge with people", "People", "Per 1,000", "A pair", "Changed", "Note"],
        (
            [
                *(row.version, row.n, row.kappa_judge or "–", row.kappa_people or "–"),
                "–" if row.cost_per_1000 is None else f"${row.cost_per_1000:,.2f}",
                "–" if row.seconds_a_pair is None else f"{row.seconds_a_pair:.2f} s",
                f"{c.changed} since v{c.since}: {c.closer} closer, {c.further} further"
                if (c := row.changes)
                else "–",
                ", ".join(row.notes),
            ]
            for row in rows
        ),
    )


@click.command()
@judge_arguments
@version_option
@sample_option
@json_option
def disagreements(project: str, judge: str, version: int | None, sample: bool, as_json: bool) -> None:
    """List where a judge differs from people, largest first, with its reasons."""
    newest = get_judge(get_project(project), judge)
    found = (
        load_lab(newest, sample=sample, versions=[version]).tryout(version).require_tried().disagreements()
    )
    if as_json:
        print_json({"disagreements": JudgedPairSerializer(found, many=True).data})
        return
    print_table([*PAIR_HEADER, "Judge"], ([*_pair(judged), _said(judged)] for judged in found))


@click.command()
@judge_arguments
@version_option
@click.option("--since", type=int, metavar="N", help="The version to hold it against [the one tried before].")
@sample_option
@json_option
def changes(
    project: str, judge: str, version: int | None, since: int | None, sample: bool, as_json: bool
) -> None:
    """List the pairs that two versions graded differently."""
    newest = get_judge(get_project(project), judge)
    lab = load_lab(newest, sample=sample, versions=[version, since])
    found = require_changes(lab, later := lab.tryout(version), since)
    if as_json:
        print_json({"changes": ChangedPairSerializer(found.pairs, many=True).data})
        return
    header = [*PAIR_HEADER, f"v{found.since}", f"v{later.judge.version}"]
    print_table(header, ([*_pair(two.later), *map(_said, two)] for two in found.pairs))


@click.command()
@judge_arguments
@version_option
@sample_option
@json_option
def leanings(project: str, judge: str, version: int | None, sample: bool, as_json: bool) -> None:
    """Show where a judge is more lenient or harsher than people: by grade, query tag and document length."""
    newest = get_judge(get_project(project), judge)
    lab = load_lab(newest, sample=sample, versions=[version])
    found = require_leanings(lab, lab.tryout(version))
    if as_json:
        print_json(asdict(found))
        return
    groups = {"": [found.overall], "grade": found.by_grade, "tag": found.by_tag, "length": found.by_length}
    print_table(
        ["By", "Group", "Pairs", "Judge less people", "Finding"],
        ([by, lean.name, lean.pairs, lean.in_words, lean.finding] for by in groups for lean in groups[by]),
    )
    click.echo("\n".join(["", *found.advice]))


@click.command()
@click.argument("project")
@json_option
def confusions(project: str, as_json: bool) -> None:
    """Show which grades people confuse, with the pairs to discuss."""
    opened = get_project(project)
    found = people_confusions(opened)
    if as_json:
        print_json(asdict(found))
        return
    click.echo(f"People differ on {found.disputed:,} of {found.compared:,} pairs.")
    print_table(
        ["Grades", "Share of the disagreement", "Pairs", "The first ten"],
        (
            [
                f"{two.lower} or {two.higher}",
                f"{two.share:.0%}",
                len(two.pairs),
                " ".join(map(str, two.pairs[:10])),
            ]
            for two in found.grades
        ),
    )


def _pair(judged: Judged) -> list[object]:
    pair = judged.pair.case.pair
    given = (f"{label.member}: {label.grade_name} {label.comment}".strip() for label in judged.pair.labels)
    return [pair.pk, pair.query.text, pair.document.key, "; ".join(given)]


def _said(judged: Judged) -> str:
    reply = judged.reply
    return f"No answer: {reply.failure}" if reply.grade is None else f"{reply.grade}: {reply.reason}"


COMMANDS = [versions, disagreements, changes, leanings, confusions]
