import psycopg

PAIRS = 3000


def test_postgresql_knows_the_size_of_a_second_project_at_once(installation, postgres_url, tmp_path):
    installation.env["DATABASE_URL"] = postgres_url
    results = tmp_path / "system.csv"
    rows = (f"q{n // 10},tent {n // 10},d{n},title {n},{n % 10 + 1}\n" for n in range(PAIRS))
    results.write_text("query_id,query,doc_id,title,rank\n" + "".join(rows))

    with psycopg.connect(postgres_url, autocommit=True) as database:
        for project in ("first", "second"):
            database.execute("ANALYZE")
            installation.run("create", project)
            installation.run("load", project, "runs", results)
            installation.run("pool", project, "--depth", 10)
            installation.run("queue", project, "--overlap", 1)

        [second] = database.execute("SELECT id FROM labelling_project WHERE slug = 'second'").fetchone()
        for table in ("document", "pair", "labelrequest"):
            explain = (
                f"EXPLAIN (ANALYZE, FORMAT JSON) SELECT 1 FROM labelling_{table} WHERE project_id = {second}"
            )
            plan = database.execute(explain).fetchone()[0][0]["Plan"]
            assert plan["Actual Rows"] == PAIRS < 10 * plan["Plan Rows"], table
