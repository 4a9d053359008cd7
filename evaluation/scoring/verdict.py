"""An evaluation's answer in plain words, and what a reader must know before acting on it."""

from collections import defaultdict
from typing import Any

from core.wording import counted, listed

Report = dict[str, Any]
TONES = {"better": "good", "worse": "bad", "unclear": "", "unconfirmed": "warn"}
SKIPPED = {
    "no_labels": "for having no labels",
    "engine_failed": "because the engine failed",
    "not_asked": "for being added after a run was fetched",
    "missing": "for being missing from a run",
}


def against_baseline(report: Report) -> list[dict[str, Any]]:
    """The comparisons that decide the verdict, best system first."""
    chosen = [
        c for c in report["comparisons"] if (c["a"], c["metric"]) == (report["baseline"], report["metric"])
    ]
    return sorted(chosen, key=lambda comparison: -comparison["delta"])


def leading_comparison(report: Report) -> dict[str, Any] | None:
    """The best system that is or looks better, else the worst that is worse, else the best of the rest."""
    comparisons = against_baseline(report)
    ahead = [c for c in comparisons if c["outcome"] != "unclear" and c["delta"] > 0 and not _uneven(c)]
    worse = [c for c in comparisons if c["outcome"] == "worse"]
    return next(iter(ahead or worse[::-1] or comparisons), None)


def direction(comparison: dict[str, Any]) -> str:
    """Which way the sentence points, confirmed or not: better, worse or unclear."""
    return (
        "unclear" if comparison["outcome"] == "unclear" else "better" if comparison["delta"] > 0 else "worse"
    )


def _uneven(comparison: dict[str, Any]) -> bool:
    """Whether the difference comes from queries that only one of the two runs covers."""
    return "shared" in comparison["unconfirmed_by"]


def _queries(number: int) -> str:
    return counted(number, "query", "queries")


def _change(metric: str, before: float, after: float) -> str:
    share = f" ({after / before - 1:+z.1%})" if before else ""
    return f"{metric} goes from {before:.3f} to {after:.3f}{share}"


def comparison_sentence(report: Report, comparison: dict[str, Any]) -> str:
    a, b, metric, way = comparison["a"], comparison["b"], comparison["metric"], direction(comparison)
    if not comparison["wins"] and not comparison["losses"]:
        return f"{b} and {a} score the same on every query."
    figures = (
        f"wins on {comparison['wins']:,} of {_queries(report['queries']['scored'])} and loses on "
        f"{comparison['losses']:,}, and "
        f"{_change(metric, *(report['systems'][name]['mean'][metric] for name in (a, b)))}."
    )
    if way == "unclear":
        text = f"There is no clear difference between {b} and {a}. {b} {figures} Chance could explain that."
    elif _uneven(comparison):
        text = f"{b} can't be called {way} than {a}, because they cover different queries. It {figures}"
    elif comparison["outcome"] == "unconfirmed":
        text = (
            f"Against {a}, {b} looks {way}, not yet confirmed. It {figures} {_to_confirm(report, comparison)}"
        )
    else:
        text = f"{b} is {way} than {a}. It {figures} That is more than chance would explain."
    return f"{text} {_on_shared_queries(comparison)}" if comparison["shared"] else text


def judge_has_gaps(report: Report, comparison: dict[str, Any]) -> bool:
    """Whether the test on the judge's labels alone had to leave out a good part of the queries."""
    alone = comparison["judge_alone"]
    return bool(alone and alone["queries"] < 0.9 * report["queries"]["scored"])


def _to_confirm(report: Report, comparison: dict[str, Any]) -> str:
    if judge_has_gaps(report, comparison):
        return (
            "People and a judge may grade differently, and the judge hasn't graded all of these results. "
            "To confirm it, have the judge label them too, and evaluate again."
        )
    return (
        "The judge's labels alone don't show it, so it may come from raters who grade differently. "
        "To confirm it, have people label both systems' results, as a spot check does."
    )


def _on_shared_queries(comparison: dict[str, Any]) -> str:
    shared = comparison["shared"]
    names = [f"the baseline, {name}," if name == comparison["a"] else name for name in shared["lacking"]]
    again = f"Run {' and '.join(names)} again on all the queries."
    if not shared["queries"]:
        return f"They have no query in common. {again}"
    change = _change(comparison["metric"], *shared["mean"])
    return f"On the {_queries(shared['queries'])} that both cover, {change}. {again}"


def verdict(report: Report) -> dict[str, Any]:
    """The sentence leads with one `system`."""
    comparisons, baseline, metric = against_baseline(report), report["baseline"], report["metric"]
    if lead := leading_comparison(report):
        rest = [comparison for comparison in comparisons if comparison is not lead]
        sentences = [comparison_sentence(report, lead), *_coverage(report), *_others(rest, baseline)]
        system, tone = lead["b"], TONES[lead["outcome"]]
    else:
        mean, queries = report["systems"][baseline]["mean"][metric], report["queries"]["scored"]
        sentences = [
            f"{baseline} scores {mean:.3f} on {metric} over {_queries(queries)}.",
            *_coverage(report),
        ]
        system, tone = baseline, ""
    if failed := sum(not check["passed"] for check in report["checks"]):
        sentences.append(f"{counted(failed, 'check')} failed.")
        tone = "bad"
    caveats = _caveats(report, comparisons)
    return {"sentence": " ".join(sentences), "system": system, "tone": tone, "caveats": caveats}


def _coverage(report: Report) -> list[str]:
    scored, skipped = report["queries"]["scored"], report["queries"]["skipped"]
    reasons = [
        f"{len(queries):,} skipped {SKIPPED[reason]}" for reason, queries in skipped.items() if queries
    ]
    total = scored + sum(map(len, skipped.values()))
    return [f"This rests on {scored:,} of {_queries(total)}, with {listed(reasons, 4)}."] if reasons else []


def _others(comparisons: list[dict[str, Any]], baseline: str) -> list[str]:
    groups = defaultdict(list)
    for comparison in comparisons:
        way = direction(comparison)
        if way == "unclear":
            words = ("is", "are", f"not clearly different from {baseline}")
        elif _uneven(comparison):
            words = ("covers", "cover", f"different queries from {baseline}, so no winner is declared")
        elif comparison["outcome"] == "unconfirmed":
            words = ("looks", "look", f"{way} than {baseline}, not yet confirmed")
        else:
            words = ("is", "are", f"{way} than {baseline}")
        groups[words].append(comparison["b"])
    return [
        f"{listed(names)} {many if names[1:] else one} {rest}." for (one, many, rest), names in groups.items()
    ]


def _caveats(report: Report, comparisons: list[dict[str, Any]]) -> list[dict[str, str]]:
    caveats = []
    systems, holes, scored = report["systems"], report["holes"], report["queries"]["scored"]
    if at_risk := [comparison["b"] for comparison in comparisons if comparison["holes_could_change"]]:
        caveats.append(
            (
                "holes",
                f"Holes could change the verdict on {listed(at_risk)}: nobody has labelled "
                f"{counted(holes['pairs'], 'result')} in the top {holes['depth']}, "
                "and a hole counts as irrelevant.",
            )
        )
    if all(system["label_shares"]["judge"] == 1 for system in systems.values()):
        caveats.append(("judge", "This result rests on the judge alone: no person labelled these results."))
    elif any(system["label_shares"]["judge"] > 0.5 for system in systems.values()):
        caveats.append(
            ("judge", "This result rests mostly on the judge's labels, and a judge can favour a system.")
        )
    if gaps := [c["judge_alone"]["queries"] for c in comparisons if judge_has_gaps(report, c)]:
        caveats.append(
            (
                "yardstick",
                "A difference must also hold on the judge's labels alone, and those cover only "
                f"{min(gaps):,} of {scored:,} queries. Have the judge label every result, "
                "or evaluate on people's labels only.",
            )
        )
    for name, system in systems.items():
        if system["hole_rate"] == 1:
            text = f"Nothing in the top {holes['depth']} of {name} has a label. Check its document ids."
            caveats.append(("unlabelled", text))
        if missing := system["missing_queries"]:
            queries = counted(len(missing), "labelled query", "labelled queries")
            caveats.append(
                ("missing", f"{name} has no results for {queries}, scored as 0: {listed(missing, 10)}.")
            )
    return [{"kind": kind, "text": text} for kind, text in caveats]
