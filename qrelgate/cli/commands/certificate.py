from dataclasses import asdict
from pathlib import Path

import click

from qrelgate.cli.database import open_project
from qrelgate.cli.output import json_option, print_json
from qrelgate.cli.paths import FILE, INPUT
from qrelgate.cli.whole_file import write_whole


@click.command()
@click.argument("project")
@click.argument("judge")
@click.option(
    "--freeze", "number", type=int, metavar="N", help="An earlier freeze of this judge [the newest]."
)
@click.option("--format", type=click.Choice(["json", "html"]), help="[json; or html, where FILE ends so]")
@click.option("-o", "--output", type=FILE, help="[standard output]")
def certificate(
    project: str, judge: str, number: int | None, format: str | None, output: Path | None
) -> None:
    """Write a frozen judge's certificate.

    It lists the files exported so far, so write it after the export that it should vouch for.
    """
    opened = open_project(project)
    from evaluation.selectors.certificate import certificate_file, freeze_of

    is_html = output is not None and output.suffix.lower() in (".html", ".htm")
    content = certificate_file(freeze_of(opened, judge, number), format or ("html" if is_html else "json"))
    if output:
        write_whole(output, [content])
    else:
        click.echo(content, nl=False)


@click.command()
@click.argument("path", metavar="CERTIFICATE", type=INPUT)
@click.argument("qrels", required=False, type=INPUT)
@json_option
def verify(path: Path, qrels: Path | None, as_json: bool) -> None:
    """Recompute a certificate's verdict from its JSON alone.

    With QRELS, also say whether that file was exported with it. Exits with 1 if anything doesn't hold.
    """
    from core.storable import printable
    from evaluation.formats.certificate import read_certificate
    from evaluation.stats.verification import verify_certificate, verify_export
    from labelling.formats.source import Source

    found = read_certificate(path)
    claims = verify_certificate(found)
    if qrels:
        claims.append(verify_export(found, name=qrels.name, digest=Source(qrels).digest()))
    verified = all(claim.holds for claim in claims)
    if as_json:
        print_json({"verified": verified, "claims": [asdict(claim) for claim in claims]})
    else:
        # The certificate may come from anyone, and its text must not pass for a line of the result.
        subject = f"freeze {found.freeze} of {found.judge}, in {found.project}"
        lines = [f"{'ok    ' if claim.holds else 'FAILED'} {claim.sentence}" for claim in claims]
        for line in [*lines, "", f"{'Verified' if verified else 'Not verified'}: {subject}."]:
            click.echo(printable(line))
    if not verified:
        raise click.exceptions.Exit(1)
