import json
import random

from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from calibration.lab.actions import try_judge
from calibration.lab.leanings import Observation, find_leanings
from tests.support.builders import api_client

NAMES = ["No", "Near", "Good", "Best"]
GRADES = st.integers(0, 3)
OBSERVATIONS = st.builds(
    Observation,
    st.lists(GRADES, min_size=1, max_size=4),
    GRADES,
    st.lists(st.sampled_from("ab")),
    st.integers(0, 9),
)


def noisy(chance, truth):
    return min(max(truth + chance.choice((-1, 0, 0, 1)), 0), 3)


def test_a_lean_on_one_tag_is_found_there_and_nowhere_else():
    chance = random.Random(1)
    seen = [
        Observation([1, 1], noisy(chance, 2) if tag == "tail" else 1, [tag], 100)
        for tag in ["head", "tail"] * 30
    ]
    found = find_leanings(seen, NAMES, has_prompt=True)
    assert [(lean.name, lean.finding) for lean in found.by_tag] == [("head", ""), ("tail", "more lenient")]
    oracle = stats.ttest_1samp([one.lean for one in seen], 0).confidence_interval()
    assert found.overall.interval == approx(tuple(oracle))
    assert "on queries tagged tail" in found.advice[0] and "prompt" in found.advice[0]


def test_a_judge_like_a_person_is_seldom_blamed_for_the_ends_of_the_scale():
    chance, blamed = random.Random(2), []
    for _ in range(100):
        grades = [[noisy(chance, truth) for _ in range(3)] for truth in chance.choices(range(4), k=200)]
        seen = [Observation(people, judge, [], 1) for *people, judge in grades]
        blamed += [bool(lean.finding) for lean in find_leanings(seen, NAMES, has_prompt=False).by_grade]
    assert 0.02 < sum(blamed) / len(blamed) < 0.08


@given(st.lists(OBSERVATIONS, min_size=1, max_size=30))
def test_the_lengths_split_the_pairs_and_average_to_the_whole(seen):
    found = find_leanings(seen, NAMES, has_prompt=False)
    assert sum(lean.pairs for lean in found.by_length) == len(seen)
    assert sum(lean.pairs * lean.mean for lean in found.by_length) == approx(len(seen) * found.overall.mean)


def test_a_generous_prompt_is_called_lenient(labelled, judge_with, qrelgate, lead):
    try_judge(judge=judge_with("Be generous."))
    assert "It is more lenient than the people" in qrelgate("lab", "leanings", "shop", "j").stdout
    found = api_client(lead).get("/api/projects/shop/judges/j/lab/leanings/").json()
    assert found == json.loads(qrelgate("lab", "leanings", "shop", "j", "--json").stdout)
