"""A project in which 0.1.0 overwrote some documents, and made a second rubric version, keeps what counted."""

import json
import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

STORED = Path(__file__).parents[2] / "stored"
EDITS = """
    CREATE TEMP TABLE relabelled AS SELECT DISTINCT p.document_id AS id FROM labelling_label l
        JOIN labelling_pair p ON p.id = l.pair_id ORDER BY 1 LIMIT 20;
    CREATE TEMP TABLE pairs AS SELECT id FROM labelling_pair WHERE document_id IN relabelled;
    UPDATE labelling_document SET revision = 2, body = json_set(body, '$.title', 'New')
        WHERE id IN relabelled;
    UPDATE labelling_label SET ended_at = created_at, ending = 'stale'
        WHERE pair_id IN pairs AND pair_id % 2;
    UPDATE labelling_ruling SET ended_at = created_at, ending = 'stale'
        WHERE pair_id IN pairs AND pair_id % 2;
    UPDATE calibration_judgelabel SET revision = 2 - pair_id % 2 WHERE pair_id IN pairs;
    INSERT INTO labelling_rubric (project_id, version, instructions, grades, relevant_from, created_at)
        SELECT project_id, 2, 'Be kind.', grades, relevant_from, created_at FROM labelling_rubric;
"""
COUNTED = """
    SELECT q.key, d.key, EXISTS (SELECT 1 FROM labelling_label l
        WHERE l.pair_id = p.id AND l.ended_at IS NULL AND l.grade IS NOT NULL) AS by_people
    FROM labelling_pair p JOIN labelling_query q ON q.id = p.query_id
    JOIN labelling_document d ON d.id = p.document_id
    WHERE by_people OR EXISTS (SELECT 1 FROM calibration_judgelabel j
        WHERE j.pair_id = p.id AND j.released AND j.revision = d.revision)
"""


def test_the_same_grades_count_after_the_upgrade(installation, tmp_path):
    installation.home.mkdir()
    file = installation.home / "qrelgate.sqlite3"
    file.write_bytes(lzma.decompress((STORED / "0.1.0.sqlite3.xz").read_bytes()))
    with closing(sqlite3.connect(file)) as database:
        unedited = database.execute(COUNTED).fetchall()
        database.executescript(EDITS)
        counted = database.execute(COUNTED).fetchall()

    installation.run("export", "demo", "--format", "jsonl", "-o", tmp_path / "q.jsonl")

    rows = [json.loads(line) for line in (tmp_path / "q.jsonl").read_text().splitlines()]
    assert len(counted) < len(unedited)
    assert sorted((row["query_id"], row["doc_id"], row["source"] != "judge") for row in rows) == sorted(
        counted
    )
