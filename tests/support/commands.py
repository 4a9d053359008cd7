"""Runs the command line: in the test's own process, or in real processes with a data folder of their own."""

import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from qrelgate.cli.main import main


def run_command(*words, status=0):
    """Runs a command in this process, on the test's database. `status=None` takes any exit status."""
    result = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
    assert status in (None, result.exit_code), f"exit status {result.exit_code}\n{result.output}"
    return result


class Installation:
    """A data folder of its own, used through real processes."""

    def __init__(self, home):
        inherited = (
            "DJANGO_SETTINGS_MODULE",
            "DJANGO_ALLOW_ASYNC_UNSAFE",
            "DATABASE_URL",
            "CELERY_BROKER_URL",
        )
        self.home = home
        self.env = {name: value for name, value in os.environ.items() if name not in inherited}
        self.env["QRELGATE_HOME"] = str(home)

    def command(self, *words):
        return [sys.executable, "-m", "qrelgate", *map(str, words)]

    def run(self, *words, status=0):
        done = subprocess.run(self.command(*words), env=self.env, capture_output=True, text=True)
        assert status in (None, done.returncode), f"exit status {done.returncode}\n{done.stdout}{done.stderr}"
        return done


@pytest.fixture
def qrelgate():
    return run_command


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path / "home")
