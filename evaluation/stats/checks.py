"""The limits that set the exit status in CI. They bind all systems but the baseline, or a lone one."""

from typing import Any

from core.errors import BadInput
from evaluation.stats.options import Options
from evaluation.stats.significance import TOLERANCE


def run_checks(
    systems: dict[str, Any], comparisons: list[dict[str, Any]], options: Options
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
        metrics = [metric.name for metric in options.parse([name])]
        if limit > 1 and not metrics[0].startswith("DCG"):
            raise BadInput(
                f"{metrics[0]} is at most 1, so it can never drop by {limit:g}. Write one like 0.02."
            )
        checks += [
            _drop(comparison, limit, options.significant_only, unlabelled)
            for comparison in comparisons
            if comparison["a"] == baseline and comparison["metric"] in metrics
        ]
    return checks


def _drop(
    comparison: dict[str, Any], limit: float, significant_only: bool, unlabelled: set[str]
) -> dict[str, Any]:
    drop = -comparison["delta"]
    if {comparison["a"], comparison["b"]} <= unlabelled:
        finding = "can't be checked: neither its top results nor the baseline's have any label"
        return _check("max-drop", comparison["b"], comparison["metric"], limit, drop, False, finding)
    too_far = drop > limit + TOLERANCE
    excused = too_far and significant_only and not comparison["significant"]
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
