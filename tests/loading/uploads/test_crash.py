import sqlite3
import subprocess
import time
from contextlib import closing

LABELS = 40_000


def test_a_large_load_that_is_killed_leaves_nothing_and_holds_up_nobody(installation, tmp_path):
    def sheet(grade):
        rows = (f"q{n // 100},d{n},{grade},Ana\n" for n in range(LABELS))
        (path := tmp_path / f"{grade}.csv").write_text("query_id,doc_id,grade,rater\n" + "".join(rows))
        return "load", "shop", "labels", path

    installation.run("create", "shop")
    installation.run(*sheet(0))
    with closing(sqlite3.connect(installation.home / "qrelgate.sqlite3", timeout=60)) as database:

        def grades(which):
            sql = f"SELECT grade, count(*) FROM labelling_label WHERE {which} GROUP BY grade"
            return dict(database.execute(sql))

        with subprocess.Popen(installation.command(*sheet(3)), env=installation.env) as process:
            while not grades(f"id > {LABELS}") and process.poll() is None:
                time.sleep(0.005)
            process.kill()
        assert grades("ending = 'staged'") and grades("ended_at IS NULL") == {0: LABELS}
        installation.run(*sheet(2))
        assert grades("ended_at IS NULL") == {2: LABELS} and grades("true") == {0: LABELS, 2: LABELS}
