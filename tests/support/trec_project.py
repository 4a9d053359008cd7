"""A project built from sheets that name each query by its words, and its zip of TREC files."""

import csv
import random
import zipfile

QUERIES = ["red dress", "red%20dress", "#1 gift", "café\N{NO-BREAK SPACE}crème", "lamp"]
DOCUMENTS = [*(f"SKU {n}" for n in range(12)), "00123", "https://shop.example/p?id=1&x=%20"]
METRICS = ("ndcg_cut_10", "map", "recip_rank", "P_5", "recall_10", "Rprec", "bpref")


def write_sheets(folder):
    """Writes labels.csv and `new ranker.csv`, and returns their paths."""
    chance = random.Random(0)
    labels = [(q, d, chance.randrange(4)) for q in QUERIES for d in chance.sample(DOCUMENTS, 9)]
    results = [(q, d, rank) for q in QUERIES for rank, d in enumerate(chance.sample(DOCUMENTS, 11), 1)]
    sheets = {"labels.csv": ("Grade", labels), "new ranker.csv": ("Rank", results)}
    for name, (last, rows) in sheets.items():
        with (folder / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("Search term", "Product ID", last), *rows])
    return [folder / name for name in sheets]


def load_and_export(qrelgate, folder):
    """Loads the sheets into the project `shop`, unpacks its zip, and returns the qrels' and run's paths."""
    labels, run = write_sheets(folder)
    qrelgate("load", "shop", "runs", run)
    qrelgate("load", "shop", "labels", labels)
    qrelgate("export", "shop", "-o", folder / "shop.zip")
    with zipfile.ZipFile(folder / "shop.zip") as archive:
        archive.extractall(folder / "trec")
    return folder / "trec/qrels.txt", folder / "trec/runs/new_ranker.run"
