"""Real PostgreSQL, Redis and qrelgate processes, each started for the tests and stopped after them."""

import os
import re
import shutil
import socket
import subprocess
import time
import uuid
from pathlib import Path
from urllib.parse import urlsplit

import pytest

CHECKOUT = Path(__file__).parents[2]
WITH_TEST_TASKS = f"{CHECKOUT}:{CHECKOUT}/tests/support/startup"


def wait_for(condition, seconds=90):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(scope="session")
def postgres_server():
    if url := os.environ.get("DATABASE_URL"):
        yield url
        return
    if not shutil.which("pg_virtualenv"):
        pytest.skip("PostgreSQL is missing: install it, or set DATABASE_URL")
    script = 'echo "postgres://$PGUSER:$PGPASSWORD@$PGHOST:$PGPORT/postgres"; cat'
    with subprocess.Popen(
        ["pg_virtualenv", "-t", "sh", "-c", script],
        env={**os.environ, "PGPORT": str(free_port())},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as cluster:
        url = next((line.strip() for line in cluster.stdout if line.startswith("postgres://")), None)
        if url is None:
            pytest.skip("PostgreSQL's server is missing: install it, or set DATABASE_URL")
        yield url
        cluster.communicate()


@pytest.fixture
def postgres_url(postgres_server):
    """The address of an empty database."""
    import psycopg

    name = f"qrelgate_{uuid.uuid4().hex}"
    with psycopg.connect(postgres_server, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        yield urlsplit(postgres_server)._replace(path=f"/{name}").geturl()
        server.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Redis:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        wait_for(lambda: is_listening(self.port))

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def redis(tmp_path):
    if not shutil.which("redis-server"):
        pytest.skip("Redis is missing: put redis-server on PATH")
    server = Redis(tmp_path)
    server.start()
    yield server
    server.kill()


@pytest.fixture
def spawn():
    """Starts a command of an installation, and kills it after the test."""
    processes = []

    def started(installation, *words, **options):
        command = installation.command(*words)
        processes.append(subprocess.Popen(command, env=installation.env, text=True, **options))
        return processes[-1]

    yield started
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def serve(spawn):
    """Starts an installation's server. The process that it returns has a `url` and a `port`."""

    def started(installation, *words, **options):
        server = spawn(installation, "serve", "--port", 0, *words, stdout=subprocess.PIPE, **options)
        server.port = int(re.findall(r"http://\S+:(\d+)", server.stdout.readline())[-1])
        server.url = f"http://127.0.0.1:{server.port}"
        return server

    return started


@pytest.fixture
def twin(installation, transactional_db):
    """An installation whose processes use the test's own database."""
    from django.db import connection

    name = connection.settings_dict["NAME"]
    if connection.vendor == "postgresql":
        installation.env["DATABASE_URL"] = (
            urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{name}").geturl()
        )
    else:
        installation.home.mkdir()
        (installation.home / "qrelgate.sqlite3").symlink_to(name)
    # So that a worker can import the tests' own tasks.
    installation.env["PYTHONPATH"] = WITH_TEST_TASKS
    return installation
