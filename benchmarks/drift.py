"""Simulated labelling jobs under the product's drift monitor: swaps caught, false alarms, and extra calls.

The judge answers with GPT-4o's recorded grades, and with Llama 3.2's during a swap.
"""

import argparse
from statistics import fmean

from tests.support.drift_simulation import simulate_job
from tests.support.reference import DATA, read_grades

SWAP_CALLS = 500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=200, help="with a swap and without, for each row")
    parser.add_argument("--pairs", type=int, default=100_000)
    given = parser.parse_args()
    frozen, other = (read_grades(DATA / f"dl19/llm/{name}.qrels") for name in ("gpt-4o", "llama3.2"))
    grades = [(frozen[pair], other[pair]) for pair in sorted(frozen.keys() & other.keys())]
    print(
        "| Workers | Wrong answers | Swap caught, none of it released | Suspended with no swap | More calls |"
    )
    print("|---|---|---|---|---|")
    for workers, noise in ((1, 0), (1, 0.05), (4, 0.05), (8, 0.05)):
        seeds = range(workers * 10**6, workers * 10**6 + given.jobs)
        setting = {"grades": grades, "pairs": given.pairs, "workers": workers, "noise": noise}
        swapped = [simulate_job(seed=seed, swap_calls=SWAP_CALLS, **setting) for seed in seeds]
        steady = [simulate_job(seed=seed, **setting) for seed in seeds]
        caught = sum(job.suspended and not job.swapped_released for job in swapped)
        more = [job.calls / given.pairs - 1 for job in steady if not job.suspended]
        cells = [
            f"{caught} of {given.jobs}",
            f"{given.jobs - len(more)} of {given.jobs}",
            f"{fmean(more):.1%} (at most {max(more):.1%})",
        ]
        print(f"| {workers} | {noise:.0%} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
