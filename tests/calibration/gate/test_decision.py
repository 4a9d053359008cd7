import json
from dataclasses import asdict, replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.gate.decision import decide, significantly_worse
from calibration.gate.kappas import measure_pairs
from calibration.gate.rules import LOOKS, GradedPair, Thresholds

grade = st.integers(0, 3)
any_people = st.dictionaries(st.sampled_from("abcd"), grade, min_size=2)
samples = st.lists(st.builds(GradedPair, any_people, grade), min_size=1, max_size=15)


def sample(n, *, people, judge, seed=0):
    """Each rater gives a pair's true grade this share of the time, and otherwise guesses."""
    random = np.random.default_rng(seed)
    truth = random.integers(4, size=n)
    a, b, j = (
        np.where(random.random(n) < p, truth, random.integers(4, size=n)) for p in (people, people, judge)
    )
    return [GradedPair({"a": x, "b": y}, z) for x, y, z in np.transpose([a, b, j]).tolist()]


def kappas_by_definition(pairs):
    def own(name):
        return [pair.people[name] for pair in pairs if name in pair.people]

    def judged(name):
        return [pair.judge for pair in pairs if name in pair.people]

    def kappa(terms):
        chance = sum((np.subtract.outer(xs, ys) ** 2).mean() for _, _, xs, ys in terms)
        return 1 - sum((x - y) ** 2 for x, y, _, _ in terms) / chance if chance else None

    return (
        kappa(
            [(p.people[a], p.people[b], own(a), own(b)) for p in pairs for a, b in combinations(p.people, 2)]
        ),
        kappa([(p.people[a], p.judge, own(a), judged(a)) for p in pairs for a in p.people]),
    )


@given(samples)
def test_the_statistic_follows_its_definition(pairs):
    decision = decide([GradedPair({"a": 3}, 0), *pairs], grades=4, look=None)
    assert (decision.kappa_people, decision.kappa_judge) == pytest.approx(kappas_by_definition(pairs))
    assert decision.n == len(pairs)
    json.dumps(asdict(decision), allow_nan=False)


@given(samples)
def test_a_pairs_influence_is_what_one_more_of_it_would_change(pairs):
    many = pairs * 200
    before, after = measure_pairs(many, 4).difference, measure_pairs([*many, pairs[0]], 4).difference
    if before:
        assert after.value - before.value == pytest.approx(before.influence[0], rel=0.03, abs=3e-5)


@given(samples)
def test_no_answer_never_does_better_than_any_grade(pairs):
    def kappa(answer):
        return decide([replace(pairs[0], judge=answer), *pairs[1:]], grades=4, look=None).kappa_judge

    silent = kappa(None)
    assert silent is None or all(kappa(g) is None or silent <= kappa(g) + 1e-9 for g in range(4))


def test_a_judge_that_skips_a_fifth_of_the_pairs_fails():
    pairs = sample(400, people=0.8, judge=1)
    skipping = [replace(pair, judge=None) if at % 5 == 0 else pair for at, pair in enumerate(pairs)]
    assert decide(pairs, grades=4, look=LOOKS.index(400)).verdict == "pass"
    decision = decide(skipping, grades=4, look=LOOKS.index(400))
    assert decision.verdict == "fail"
    assert "no answer on 80" in decision.sentence


@pytest.mark.parametrize(
    ("look", "people", "judge", "verdict", "words"),
    [
        (2, 0.8, 1.0, "pass", "about as well"),
        (2, 0.9, 0.2, "fail", "clearly more than 0.10 below"),
        (2, 0.8, 0.7, "more_labels", "25 more pairs for the look at 125"),
        (62, 0.8, 0.68, "fail", "too close to call"),
        (62, 0.58, 0.53, "fail", "under the kappa of 0.35"),
        (6, 0.2, 1.0, "people_disagree", "Mend the rubric"),
        (62, 0.47, 1.0, "people_disagree", "nothing of the judge"),
    ],
)
def test_verdicts(look, people, judge, verdict, words):
    decision = decide(sample(LOOKS[look], people=people, judge=judge), grades=4, look=look)
    assert (decision.verdict, words in decision.sentence) == (verdict, True), decision


def test_people_just_under_their_floor_pass_no_judge_before_the_last_look():
    decision = decide(sample(1600, people=0.47, judge=1), grades=4, look=30)
    assert decision.lower > 0
    assert decision.kappa_people < 0.30 < decision.people_upper
    assert decision.verdict == "more_labels"


@pytest.mark.parametrize(("look", "verdict"), [(0, "more_labels"), (62, "fail"), (None, "fail")])
@pytest.mark.parametrize("judge", [1, 3])
def test_an_undefined_kappa_never_passes(look, verdict, judge):
    decision = decide([GradedPair({"a": 1, "b": 1}, judge)] * LOOKS[look or 0], grades=4, look=look)
    assert (decision.verdict, decision.kappa_people, decision.lower) == (verdict, None, None)


def test_it_says_what_is_missing():
    assert "A second person" in decide([GradedPair({"a": 1}, 1)] * 100, grades=4, look=0).sentence
    assert decide([], grades=4, look=0).verdict == "more_labels"
    short = decide(sample(190, people=0.8, judge=1), grades=4, look=6)
    assert (short.verdict, "10 more pairs" in short.sentence) == ("more_labels", True)


def test_each_further_attempt_must_pass_more_clearly():
    pairs = sample(200, people=0.8, judge=0.85)
    decisions = [decide(pairs, grades=4, look=6, attempt=attempt) for attempt in (1, 2, 10, 1000)]
    assert (np.diff([decision.lower for decision in decisions]) < 0).all()
    assert (decisions[0].verdict, decisions[-1].verdict) == ("pass", "more_labels")


def test_thresholds_can_be_stricter_and_never_looser():
    pairs = sample(1600, people=0.8, judge=0.8)
    stricter = Thresholds(), Thresholds(margin=0), Thresholds(min_judge=0.8), Thresholds(min_people=0.8)
    verdicts = [decide(pairs, grades=4, look=62, thresholds=thresholds).verdict for thresholds in stricter]
    assert verdicts == ["pass", "fail", "fail", "people_disagree"]
    for looser in [{"margin": 0.11}, {"min_people": 0.29}, {"min_judge": 0.3}, {"margin": float("nan")}]:
        with pytest.raises(ValueError, match="never looser"):
            Thresholds(**looser)


def test_a_grown_pool_suspends_a_poor_judge_and_seldom_a_borderline_one():
    def suspended(judge):
        checks = (sample(100, people=0.8, judge=judge, seed=seed) for seed in range(200))
        return np.mean([significantly_worse(pairs, grades=4) for pairs in checks])

    assert suspended(0.675) <= 0.08
    assert suspended(0.15) >= 0.9


@pytest.mark.parametrize(("misses", "worse"), [(0, False), (12, False), (25, True), (100, True)])
def test_new_pairs_that_people_find_all_irrelevant_still_check_the_judge(misses, worse):
    pairs = [GradedPair({"a": 0, "b": 0}, 2 if at < misses else 0) for at in range(100)]
    assert significantly_worse(pairs, grades=4) is worse
