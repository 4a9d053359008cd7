"""An evaluation's answer in plain words, and what a reader must know before acting on it."""

from typing import Any

from core.wording import counted, listed

Report = dict[str, Any]
TONES = {"better": "good", "worse": "bad", "unclear": "", "unconfirmed": "warn"}


def against_baseline(report: Report) -> list[dict[str, Any]]:
    """The comparisons that decide the verdict, best system first."""
    chosen = [
        c for c in report["comparisons"] if (c["a"], c["metric"]) == (report["baseline"], report["metric"])
    ]
    return sorted(chosen, key=lambda comparison: -comparison["delta"])


def comparison_sentence(report: Report, comparison: dict[str, Any]) -> str:
    a, b, metric, delta = (comparison[key] for key in ("a", "b", "metric", "delta"))
    if not comparison["wins"] and not comparison["losses"]:
        return f"{b} and {a} score the same on every query."
    before, after = (report["systems"][name]["mean"][metric] for name in (a, b))
    change = f" ({delta / before:+.1%})" if before else ""
    queries = counted(report["queries"]["scored"], "query", "queries")
    figures = (
        f"wins on {comparison['wins']:,} of {queries} and loses "
        f"on {comparison['losses']:,}, and {metric} goes from {before:.3f} to {after:.3f}{change}."
    )
    return {
        "better": f"{b} is better than {a}. It {figures} That is more than chance would explain.",
        "worse": f"{b} is worse than {a}. It {figures} That is more than chance would explain.",
        "unclear": f"There is no clear difference between {b} and {a}. {b} {figures} "
        "Chance could explain that.",
        "unconfirmed": f"{b} looks {'better' if delta > 0 else 'worse'} than {a}, but that isn't confirmed. "
        f"It {figures} The judge's labels alone don't show it, so it may come from raters who "
        "grade differently.",
    }[comparison["outcome"]]


def verdict(report: Report) -> dict[str, Any]:
    """It leads with one `system`: the best of those that are better, else the worst that is worse."""
    comparisons, baseline, metric = against_baseline(report), report["baseline"], report["metric"]
    caveats = _caveats(report, comparisons)
    if not comparisons:
        mean, queries = report["systems"][baseline]["mean"][metric], report["queries"]["scored"]
        sentence = f"{baseline} scores {mean:.3f} on {metric} over {counted(queries, 'query', 'queries')}."
        return {"sentence": sentence, "system": baseline, "tone": "", "caveats": caveats}
    better, worse = ([c for c in comparisons if c["outcome"] == outcome] for outcome in ("better", "worse"))
    lead = (better or worse[::-1] or comparisons)[0]
    rest = [comparison for comparison in comparisons if comparison is not lead]
    sentence = " ".join([comparison_sentence(report, lead), *_others(rest, baseline)])
    return {"sentence": sentence, "system": lead["b"], "tone": TONES[lead["outcome"]], "caveats": caveats}


def _others(comparisons: list[dict[str, Any]], baseline: str) -> list[str]:
    groups = {
        f"better than {baseline}": ["better"],
        f"worse than {baseline}": ["worse"],
        f"not clearly different from {baseline}": ["unclear", "unconfirmed"],
    }
    named = {words: [c["b"] for c in comparisons if c["outcome"] in kinds] for words, kinds in groups.items()}
    return [
        f"{listed(names)} {'are' if names[1:] else 'is'} {words}." for words, names in named.items() if names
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
    covered = min((c["judge_alone"]["queries"] for c in comparisons if c["judge_alone"]), default=scored)
    if covered < 0.9 * scored:
        caveats.append(
            (
                "yardstick",
                "A difference must also hold on the judge's labels alone, and those cover only "
                f"{covered:,} of {scored:,} queries. Have the judge label every result, "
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
