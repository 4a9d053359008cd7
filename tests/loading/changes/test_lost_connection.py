"""PostgreSQL drops a load's connection before every third of its statements in turn."""

import json
import os
import subprocess
import sys
from itertools import count
from pathlib import Path

from tests.support.servers import CHECKOUT


def test_a_load_that_loses_its_connection_is_stored_whole_or_not_at_all(installation, postgres_url, tmp_path):
    env = installation.env | {"DATABASE_URL": postgres_url, "PYTHONPATH": str(CHECKOUT)}
    done = subprocess.run([sys.executable, __file__], env=env, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    *cut_short, last = json.loads(done.stdout)
    assert len(cut_short) > 8
    assert cut_short == [{"grades": [1] * 5, "changes": 1}] * len(cut_short)
    assert last == {"grades": [2] * 5, "changes": 2}


def cut_loads():
    """Yields what readers see after each cut, until the corrected labels are stored."""
    import psycopg
    from django.db import Error, connection

    from labelling.annotating.models import Label
    from loading.uploads.actions import load_files
    from tests.support.builders import make_project

    project, path, left = make_project(), Path("ana.qrels"), [0]

    def load(grade):
        path.write_text("".join(f"q 0 d{n} {grade}\n" for n in range(5)))
        load_files(project=project, kind="labels", paths=[path])

    def cut(execute, *statement):
        left[0] -= 1
        if left[0] == 0:
            server.execute("SELECT pg_terminate_backend(%s, 5000)", [connection.connection.info.backend_pid])
        return execute(*statement)

    load(1)
    with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as server:
        for statement in count(1, 3):
            left[0] = statement
            try:
                with connection.execute_wrapper(cut):
                    load(2)
            except Error:
                connection.close()
            grades = list(Label.objects.counting().values_list("grade", flat=True))
            yield {"grades": grades, "changes": project.changes.exclude(number=None).count()}
            if grades != [1] * 5:
                return
            # Clearing up now gives every try the same statements.
            load(1)


if __name__ == "__main__":
    from core.cli.database import open_database

    open_database()
    print(json.dumps(list(cut_loads())))
