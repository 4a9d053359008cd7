from typing import Any

from django import forms

from calibration.models.endpoint import Endpoint
from calibration.pages.budget_forms import LimitsForm
from evaluation.pairwise.lists import DEEPEST_K, USUAL_K
from llm.budget import LIMITS
from llm.spec import LONGEST_SPEC


class SideBySideForm(LimitsForm):
    a = forms.ChoiceField(label="Baseline")
    b = forms.ChoiceField(label="System")
    k = forms.IntegerField(label="Results in a list", initial=USUAL_K, min_value=1, max_value=DEEPEST_K)
    judge = forms.ChoiceField()
    model = forms.RegexField(r"^[^,]+$", required=False, max_length=LONGEST_SPEC)
    options = forms.CharField(
        required=False,
        max_length=LONGEST_SPEC,
        help_text="As name=value, with commas between. A model takes max_product_chars, temperature, "
        "input_price and the like, and the mock takes margin.",
    )
    once = forms.BooleanField(label="Ask in one order only, for half the calls", required=False)

    def __init__(self, runs: list[str], operator: bool, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.operator = operator
        judges = {f"endpoint={found}": f"A model at {found}" for found in Endpoint.objects.all()}
        judges["mock"] = "The mock, which counts the query's words"
        if operator:
            judges["code"] = "Your own code"
            self.fields["model"].label = "Model, or module:Class"
        systems = {name: name for name in runs}
        for name, choices in (("a", systems), ("b", systems), ("judge", judges)):
            field: Any = self.fields[name]
            field.choices = choices

    def clean(self) -> None:
        if self.cleaned_data.get("judge", "mock") != "mock" and self.cleaned_data.get("model") == "":
            self.add_error("model", "This judge needs one.")

    def choices(self) -> dict[str, Any]:
        given = self.cleaned_data
        head = {"mock": "mock", "code": "{model}"}.get(given["judge"], "openai={model},{judge}")
        return {
            "twos": [[given["a"], given["b"]]],
            "judge": f"{head},{{options}}".format(**given),
            "operator": self.operator,
            "k": given["k"],
            "swap": not given["once"],
        }

    def limits(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in LIMITS}
