import sqlite3
import subprocess
import time
from contextlib import closing

DOCUMENTS = 60_000


def test_a_large_load_that_is_killed_is_completed_by_running_it_again(installation, tmp_path):
    documents = tmp_path / "documents.tsv"
    documents.write_text("".join(f"d{n}\t{f'Tent {n} sleeps two. ' * 15}\n" for n in range(DOCUMENTS)))
    load = ("load", "shop", "documents", documents)
    installation.run("create", "shop")
    with closing(sqlite3.connect(installation.home / "qrelgate.sqlite3")) as database:

        def stored():
            return database.execute("SELECT count(*) FROM labelling_document").fetchone()[0]

        with subprocess.Popen(installation.command(*load), env=installation.env) as process:
            while not stored() and process.poll() is None:
                time.sleep(0.005)
            process.kill()
        assert stored() > 0
        installation.run(*load)
        assert stored() == DOCUMENTS
