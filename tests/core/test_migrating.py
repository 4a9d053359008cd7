import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support.commands import Installation

COLUMNS = """SELECT t.name, c.name, c.type, c."notnull", c.dflt_value, c.hidden
    FROM sqlite_master t, pragma_table_xinfo(t.name) c WHERE t.type = 'table'"""
INDEXES = """SELECT t.name, i."unique", i.partial, (SELECT group_concat(name) FROM pragma_index_info(i.name))
    FROM sqlite_master t, pragma_index_list(t.name) i WHERE t.type = 'table'"""


def schema_of(installation):
    installation.run("projects")
    with closing(sqlite3.connect(installation.home / "qrelgate.sqlite3")) as database:
        queries = (COLUMNS, INDEXES, "SELECT app, name FROM django_migrations")
        return [set(database.execute(query)) for query in queries]


def test_a_new_database_is_laid_out_as_an_upgraded_one(tmp_path):
    new, upgraded = Installation(tmp_path / "new"), Installation(tmp_path / "upgraded")
    upgraded.home.mkdir()
    stored = Path(__file__).parents[1] / "stored" / "0.1.0.sqlite3.xz"
    (upgraded.home / "qrelgate.sqlite3").write_bytes(lzma.decompress(stored.read_bytes()))
    assert schema_of(new) == schema_of(upgraded)
