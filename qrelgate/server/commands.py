import os
import signal
from contextlib import suppress

import click

from core.cli.database import open_database


def _stop_on_signals() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines connect.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any.")
@click.option("--processes", type=click.IntRange(1, 64), default=2, show_default=True, help="Web processes.")
@click.option("--worker/--no-worker", default=True, help="Whether to do background jobs here too.")
def serve(host: str, port: int, processes: int, worker: bool) -> None:
    """Start the web server and a worker. Ctrl-C stops both."""
    _stop_on_signals()
    open_database()
    from django.conf import settings
    from filelock import FileLock, Timeout

    from core.errors import Refused
    from labelling.accounts.actions import first_account_link
    from qrelgate.server.address import is_loopback, listen, name_in_links
    from qrelgate.server.supervisor import Child, supervise

    try:
        lock = FileLock(settings.HOME / "serve.lock").acquire(blocking=False)
    except Timeout:
        raise Refused(
            f"A server is already using {settings.HOME}, at {settings.PUBLIC_URL}/. "
            "Stop it, or set QRELGATE_HOME to another folder."
        ) from None

    with lock, listen(host, port) as listener:
        own = f"http://{name_in_links(host, listener)}:{listener.getsockname()[1]}"
        if own != settings.SERVED_URL:
            settings.SERVED_URL_FILE.write_text(own)
        url = settings.GIVEN_URL or own
        if not is_loopback(listener) and not settings.GIVEN_URL:
            os.environ.setdefault("QRELGATE_ALLOWED_HOSTS", "*")
            click.echo("Passwords will cross the network unencrypted, unless a proxy adds HTTPS.", err=True)

        link, shared = first_account_link(), listener.fileno()
        children = [Child("web server", ["qrelgate.server.web", str(shared), str(processes)], [shared])]
        if worker:
            children.append(Child("worker", ["qrelgate", "worker", "--supervised"]))
        click.echo(f"qrelgate is at {url}/" + ("" if url == own else f" (listening on {own})"))
        if link:
            click.echo(f"Make the first account with this one-time link: {url}{link}")
        click.echo(f"Data is in {settings.HOME}. Ctrl-C stops the server.", err=True)
        supervise(children)


@click.command()
@click.option("--supervised", is_flag=True, hidden=True)
def worker(supervised: bool) -> None:
    """Do background jobs. Workers that use one database share each job."""
    from qrelgate.server.supervisor import end_with_supervisor

    if supervised:
        end_with_supervisor()
    open_database()
    from django.conf import settings

    from jobs.thread_worker import ThreadWorker

    _stop_on_signals()
    if not supervised:
        click.echo("Waiting for jobs. Ctrl-C stops this worker, and leaves its jobs to the others.", err=True)
    if settings.CELERY_BROKER_URL:
        from jobs.celery_worker import app

        app.worker_main(["--quiet", "worker", "--beat", "--hostname", f"qrelgate-{os.getpid()}@%h"])
    else:
        with suppress(KeyboardInterrupt):
            ThreadWorker().run()
