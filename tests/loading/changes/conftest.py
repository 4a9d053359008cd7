import json

import pytest

from evaluation.qrels.selectors import project_qrels

DOCUMENTS = "id,title,price\n" + "".join(f"d{n},Lamp number {n},10\n" for n in range(6))
RUN = "query_id,doc_id,rank\n" + "".join(f"q{q},d{n},{n + 1}\n" for q in (1, 2) for n in range(6))


class Shop:
    """A small project, driven through the command line."""

    def __init__(self, project, qrelgate, write):
        self.project, self.qrelgate, self.write = project, qrelgate, write

    def run(self, command, *words, **options):
        result = self.qrelgate(command, "shop", *words, **options)
        self.project.refresh_from_db()
        return result

    def json(self, *words):
        return json.loads(self.run(*words, "--json").stdout)

    def load(self, kind, text, *words, name=None):
        return self.json("load", kind, self.write(name or f"{kind}.csv", text), *words)

    def qrels(self):
        rows = project_qrels(self.project).select("query", "document", "grade").rows()
        return {(query, document): grade for query, document, grade in rows}

    def pair(self, query, document):
        return self.project.pairs.get(query__key=query, document__key=document)


@pytest.fixture
def shop(project, qrelgate, write):
    """Changes 1 to 4 load two queries, six documents and a run, and pool its top 3."""
    shop = Shop(project, qrelgate, write)
    shop.load("queries", "query_id,query\nq1,lamp\nq2,desk\n")
    shop.load("documents", DOCUMENTS)
    shop.load("runs", RUN, name="old.csv")
    shop.run("pool", "--depth", 3)
    return shop
