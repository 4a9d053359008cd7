import pkgutil
import subprocess
import sys

import pytest

from qrelgate.cli.sections import COMMANDS


def test_the_help_lists_each_command_by_its_own_name_and_first_sentence(qrelgate):
    listed = " ".join(qrelgate("--help").output.split())
    for name, entry in COMMANDS.items():
        command = pkgutil.resolve_name(entry.path)
        assert command.name == name
        assert f"{name} {command.get_short_help_str(120)}" in listed


def test_a_mistyped_command_gets_a_suggestion(qrelgate):
    assert "'export'" in qrelgate("exprt", status=2).output


def test_the_help_and_the_commands_that_run_on_files_load_without_django():
    names = [name for name, entry in COMMANDS.items() if not entry.needs_django]
    assert {"agreement", "estimate", "evaluate", "verify"} <= set(names)
    program = (
        "import sys; sys.modules['django'] = None; from qrelgate.cli.main import main\n"
        "for words in [[], ['agreement'], ['estimate'], ['evaluate'], ['verify']]:\n"
        "    main([*words, '--help'], standalone_mode=False)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).count("Usage:") == 5


@pytest.mark.parametrize(
    ("words", "status"), [("jobs list --help", 0), ("create", 2), ("member shop ana", 2)]
)
def test_help_and_usage_errors_make_no_database(installation, words, status):
    done = installation.run(*words.split(), status=status)
    assert "Usage:" in done.stdout + done.stderr
    assert not list(installation.home.glob("*.sqlite3*"))


def test_a_database_that_cannot_be_opened_is_named(installation):
    installation.home.mkdir()
    (installation.home / "qrelgate.sqlite3").write_text("not a database, " * 100)
    assert "Can't use the data folder" in installation.run("projects", status=None).stderr
