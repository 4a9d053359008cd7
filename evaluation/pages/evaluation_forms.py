from typing import Any

from django import forms

from evaluation.formats.catalogue import SOURCES
from evaluation.stats.metrics import (
    ADDITIVE,
    DEEPEST,
    MOST_LABEL_QUERIES,
    SPOT_CHECK_LABELS,
    USUAL_SPOT_CHECK_LABELS,
)
from evaluation.stats.options import GAINS, TESTS
from labelling.pages.forms import Form

MEASURES = {
    "nDCG": "nDCG: the best results come first",
    "P": "Precision: results are relevant",
    "R": "Recall: relevant documents are found",
    "F1": "F1: precision and recall together",
    "RR": "RR: the first relevant result is high",
    "AP": "AP: all relevant results are high",
    "Success": "Success: any result is relevant",
    "DCG": "DCG: nDCG, not scaled to 1",
    "Judged": "Judged: results have labels",
}


class RunChoice(forms.ChoiceField):
    pass


class RunChoices(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple


class ScoringForm(Form):
    """Offers the project's runs, and joins a measure and a k into `metric`."""

    measure = forms.ChoiceField(label="Metric", choices=MEASURES)
    k = forms.IntegerField(label="In the top", initial=10, min_value=1, max_value=DEEPEST)

    def __init__(self, runs: list[str], *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for field in self.fields.values():
            if isinstance(field, RunChoice | RunChoices):
                field.choices = [(name, name) for name in runs]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        measure, k = given.pop("measure", ""), given.pop("k", None)
        return {**given, "metric": f"{measure}@{k}"}


class EvaluationForm(ScoringForm):
    baseline = RunChoice()
    systems = RunChoices(label="Systems to compare", required=False)
    source = forms.ChoiceField(label="Labels", choices=SOURCES, required=False)
    test = forms.ChoiceField(
        choices={name: title[0].upper() + title[1:] for name, title in TESTS.items()}, required=False
    )
    gain = forms.ChoiceField(choices={gain: gain.capitalize() for gain in GAINS}, required=False)

    def arguments(self) -> dict[str, Any]:
        given = self.cleaned_data
        options = {name: given[name] or None for name in ("test", "gain")}
        return {
            "systems": [given["baseline"], *given["systems"]],
            "source": given["source"] or "all",
            "options": {"metrics": [given["metric"]], "all_metrics": True, **options},
        }


class SpotCheckForm(ScoringForm):
    a = RunChoice(label="Baseline")
    b = RunChoice(label="System")
    measure = forms.ChoiceField(
        label="Metric", choices={name: MEASURES[name].partition(":")[0] for name in ADDITIVE}
    )
    labels = forms.IntegerField(
        initial=USUAL_SPOT_CHECK_LABELS, min_value=SPOT_CHECK_LABELS[0], max_value=SPOT_CHECK_LABELS[-1]
    )


class RankingCheckForm(ScoringForm):
    better = RunChoices(label="Known to be better", required=False)
    worse = RunChoices(label="Known to be worse", required=False)
    label_queries = forms.IntegerField(
        label="Queries for people to label",
        help_text="Queues the top results of this many random queries. People's order takes 10 or more.",
        initial=0,
        min_value=0,
        max_value=MOST_LABEL_QUERIES,
    )

    def __init__(self, runs: list[str], judges: list[str], *arguments: Any) -> None:
        super().__init__(runs, *arguments)
        self.fields["judge"] = forms.ChoiceField(choices=[(name, name) for name in judges])

    def clean(self) -> dict[str, Any]:
        given = super().clean()
        better, worse = given.pop("better", []), given.pop("worse", [])
        if bool(better) != bool(worse):
            raise forms.ValidationError("Name both a better and a worse system, or neither.")
        return {**given, "known": [(one, other) for one in better for other in worse]}
