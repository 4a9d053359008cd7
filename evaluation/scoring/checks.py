"""The checks that fail a build: a minimum score, and a largest drop."""

from typing import Any

from core.errors import BadInput
from evaluation.scoring.collection import Collection
from evaluation.scoring.measures import gain
from evaluation.scoring.metrics import BINARY, GRADED, UNBOUNDED, Metric
from evaluation.scoring.options import Options
from evaluation.scoring.significance import TOLERANCE


def run_checks(
    collection: Collection, systems: dict[str, Any], comparisons: list[dict[str, Any]], options: Options
) -> list[dict[str, Any]]:
    baseline, *others = systems
    max_drop = options.max_drop or ({options.primary.name: 0.0} if options.significant_only else {})
    if max_drop and not others:
        raise BadInput("A drop is measured against a baseline: give two runs or more, the baseline first.")
    unlabelled = {name for name, system in systems.items() if system["hole_rate"] == 1}
    checks = []
    for name, limit in options.minimum.items():
        for metric in options.parse([name]):
            for system in others or [baseline]:
                value = systems[system]["mean"][metric.name]
                passed = value >= limit - TOLERANCE
                finding = f"is {value:.4f}, {'not ' if passed else ''}below the minimum of {limit:g}"
                checks.append(_check("min", system, metric.name, limit, value, passed, finding))
    for name, limit in max_drop.items():
        for metric in options.parse([name]):
            if limit > 1 and metric.measure not in UNBOUNDED:
                raise BadInput(
                    f"{metric.name} is at most 1, so it can never drop by {limit:g}. Write one like 0.02."
                )
            why_all_zero = _why_all_zero(collection, metric)
            checks += [
                _drop(comparison, limit, options.significant_only, unlabelled, why_all_zero)
                for comparison in comparisons
                if (comparison["a"], comparison["metric"]) == (baseline, metric.name)
            ]
    return checks


def _why_all_zero(collection: Collection, metric: Metric) -> str:
    """Why any run would score 0 on these labels, or nothing if one could score."""
    grades = collection.grades.of_pair
    if metric.measure in BINARY and not (grades >= metric.relevant_from).any():
        return f"no query has a relevant document, since no grade reaches {metric.relevant_from}"
    if metric.measure in GRADED and not (gain(grades, metric) > 0).any():
        return "no query has a relevant document, since no label has any gain"
    return ""


def _drop(
    comparison: dict[str, Any], limit: float, significant_only: bool, unlabelled: set[str], why_not: str
) -> dict[str, Any]:
    drop = -comparison["delta"]
    if {comparison["a"], comparison["b"]} <= unlabelled:
        why_not = "neither its top results nor the baseline's have any label"
    if why_not:
        finding = f"can't be checked: {why_not}"
        return _check("max-drop", comparison["b"], comparison["metric"], limit, drop, False, finding)
    too_far = drop > limit + TOLERANCE
    # A branch that has stopped answering some queries must not pass for being level on the rest.
    significant = comparison["significant"] or comparison["unconfirmed_by"] == ["shared"]
    excused = too_far and significant_only and not significant
    finding = "did not drop"
    if drop > TOLERANCE:
        allowance = f", {'more than' if too_far else 'within'} the {limit:g} allowed" if limit else ""
        finding = f"dropped by {drop:.4f}{allowance}"
    if excused:
        finding += ", but not significantly"
    return _check(
        "max-drop", comparison["b"], comparison["metric"], limit, drop, excused or not too_far, finding
    )


def _check(
    kind: str, system: str, metric: str, limit: float, value: float, passed: bool, finding: str
) -> dict[str, Any]:
    subject = {"kind": kind, "system": system, "metric": metric, "limit": limit}
    return {**subject, "value": value, "passed": passed, "sentence": f"{metric} of {system} {finding}."}
