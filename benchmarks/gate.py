"""How often the gate passes a judge that it should refuse, and how many labels it spends on a good one."""

import argparse
from collections.abc import Iterator

import numpy as np

from tests.support.gate_simulation import Case, borderline_case, real_cases, simulate
from tests.support.gate_worlds import FOUR_GRADES, SIMULATED, simulated, with_team_at
from tests.support.reference import DATA


def print_table(title: str, cases: Iterator[Case], samples: int, random: np.random.Generator) -> None:
    print(f"\n| {title} | People's kappa | Samples | Passes | Mean pairs | Target | Met |\n|{'---|' * 7}")
    for case in cases:
        drawn = samples if len(case.judges) == 1 else samples // 4
        passes, pairs = simulate(case, drawn, random)
        people = case.world.kappas(case.judges[0]).people.value
        met = "yes" if case.is_met(passes, pairs) else "**no**"
        cells = case.name, f"{people:.2f}", f"{drawn:,}", f"{passes:.1%}", f"{pairs:.0f}", case.target, met
        print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the samples: too few to judge by")
    parser.add_argument(
        "--samples", type=int, default=1500, help="for each simulated pool; twice as many on real labels"
    )
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    random, samples = np.random.default_rng(options.seed), options.samples // (10 if options.quick else 1)
    print_table("Judge, on TREC DL 2019", real_cases(DATA, random), 2 * samples, random)
    others = (borderline_case(name, simulated(random, **kind), random) for name, kind in SIMULATED.items())
    print_table("Simulated people, judge 0.10 below", others, samples, random)
    weak = with_team_at(0.20, simulated(random, mix=FOUR_GRADES, noise=1.4), random)
    perfect = Case("A judge that knows the true grades", weak, [weak.good], most_passes=0.05)
    print_table("Simulated people at 0.20", iter([perfect]), samples, random)


if __name__ == "__main__":
    main()
