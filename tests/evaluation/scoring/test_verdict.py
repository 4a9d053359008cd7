from pytest import approx

from tests.support.scoring import report_of, same_grades, same_lists

RUNS = {"old": same_lists("ab"), "new": same_lists("xy")}


def finding(people, judge=None, runs=RUNS):
    report = report_of(people, runs, judge, metrics=("P@2",))
    return report["comparisons"][0], [caveat["kind"] for caveat in report["verdict"]["caveats"]], report


def test_a_clear_gain_is_said_plainly():
    comparison, caveats, report = finding(same_grades({"a": 1, "b": 0, "x": 1, "y": 1}))
    assert (comparison["outcome"], comparison["wins"], caveats) == ("better", 12, [])
    assert report["verdict"]["sentence"].startswith("new is better than old. It wins on 12 of 12 queries")


def test_a_lenient_judge_that_filled_a_systems_holes_does_not_make_it_win():
    comparison, _, report = finding(same_grades({"a": 1, "b": 0}), same_grades(dict.fromkeys("abxy", 1)))
    assert comparison["p_holm"] < 0.01
    assert (comparison["significant"], comparison["outcome"]) == (False, "unconfirmed")
    assert report["systems"]["new"]["label_shares"] == {"people": 0, "judge": 1, "file": 0}


def test_nor_does_a_judge_that_labelled_only_those_holes():
    comparison, caveats, _ = finding(same_grades({"a": 1, "b": 0}), same_grades({"x": 1, "y": 1}))
    assert comparison["outcome"] == "unconfirmed"
    assert "yardstick" in caveats


def test_a_gain_that_holds_on_the_judges_labels_too_is_significant():
    comparison, _, _ = finding(same_grades({"a": 1, "b": 0}), same_grades({"a": 1, "b": 0, "x": 1, "y": 1}))
    assert comparison["outcome"] == "better"


def test_a_result_on_the_judge_alone_says_so():
    _, _, report = finding({}, same_grades({"a": 0, "b": 0, "x": 1, "y": 1}))
    assert "rests on the judge alone" in report["verdict"]["caveats"][0]["text"]


def test_holes_are_raised_only_where_they_could_change_the_verdict():
    grades = same_grades({"a": 1, "b": 0, "x": 1, "y": 1})
    comparison, caveats, _ = finding({pair: grade for pair, grade in grades.items() if pair[1] != "b"})
    assert (comparison["outcome"], caveats) == ("better", ["holes"])
    del grades["q0", "b"]
    _, caveats, report = finding(grades)
    assert (report["holes"]["pairs"], caveats) == (1, [])


def test_the_ten_worst_regressions_come_with_both_lists():
    runs = {"old": same_lists("ab"), "new": same_lists("ba") | {"q7": "xy"}}
    regressions = report_of(same_grades({"a": 3, "b": 1}), runs)["comparisons"][0]["regressions"]
    assert (len(regressions), regressions[0]["query"], regressions[0]["delta"]) == (10, "q7", approx(-1))
    assert [[result["grade"] for result in side] for side in regressions[0]["lists"]] == [
        [3, 1],
        [None, None],
    ]


def test_slices_by_tag():
    runs = {"old": same_lists("a"), "new": same_lists("a") | {"q0": "b", "q1": "b"}}
    tags = {"q0": ["tail"], "q1": ["tail", "long"], "q2": ["long"]}
    slices = report_of(same_grades({"a": 1, "b": 0}), runs, tags=tags, metrics=("P@1",))["slices"]
    assert {found["tag"]: found["comparisons"][0]["delta"] for found in slices} == {"tail": -1, "long": -0.5}
