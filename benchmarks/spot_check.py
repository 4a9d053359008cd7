"""The spot check's coverage and variance, and the ranking check's false alarms, simulated on TREC DL 2019.

NIST's assessors play the people and GPT-4o the judge. Each spot check goes through the product's own code.
"""

import argparse

from evaluation.ranking_checks.statistics import check_order
from tests.support.reference import DATA
from tests.support.spot_check_simulation import dl19, false_alarms, metric_named, simulate


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    twos, repeats, checks = (60, 20, 10) if parser.parse_args().quick else (666, 40, 200)
    collections = {judge: dl19(DATA, judge) for judge in ("gpt-4o", "llama3.2")}
    print("| Judge | Metric | Labels | Coverage | Whole queries' variance / ours | Skipping no weight |")
    print("|---|---|--:|--:|--:|--:|")
    cases = [("gpt-4o", name, labels) for name in ("DCG@10", "P@10") for labels in (30, 100, 200)]
    for judge, name, labels in [*cases, ("llama3.2", "DCG@10", 100)]:
        coverage, whole, thrifty = simulate(
            collections[judge], name, labels=labels, twos=twos, repeats=repeats
        )
        print(f"| {judge} | {name} | {labels} | {coverage:.1%} | {whole:.1f} | {thrifty:.1f} |")
    print("\n| Judge | Kendall's tau against NIST, 37 runs | Significant reversals |\n|---|--:|--:|")
    for judge, collection in collections.items():
        found = check_order(collection, metric_named("nDCG@10"), [])
        print(f"| {judge} | {found['tau']:.3f} | {len(found['reversals'])} of {found['tested']} |")
    rate = false_alarms(collections["gpt-4o"], repeats=checks)
    print(f"\nA noisy judge that favours no system was suspended in {rate:.1%} of {checks} ranking checks.")


if __name__ == "__main__":
    main()
