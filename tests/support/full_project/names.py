"""The names and small files that the project, its requests and its commands share."""

PROJECT = "bench"
# The frozen judge, and a model at an endpoint that is never asked.
JUDGE, MODEL = "overlap", "model"
PASSWORD = "a long walk uphill"
RESULTS_FETCHED = 10
FILES = {
    "few.qrels": "".join(f"q{n // 50} 0 d{n} {n % 4}\n" for n in range(500)),
    "few.run": "".join(f"q{n // 50} Q0 d{n} {n % 50 + 1} {-n} few\n" for n in range(500)),
    "log.csv": "query\n" + "".join(f"tent {n}\n" for n in range(500)),
    "clicks.csv": "query_id,doc_id\n" + "q1,d50\n" * 500,
    "rubric.toml": "".join(f'[[grades]]\nname = "{name}"\n' for name in "ABCD"),
}
