from typing import Any

from django import forms

from labelling.pages.forms import Form
from labelling.rubric_text import MAX_TEXT

PARTS = ("name", "description", "example")


def _text_area(label: str, rows: int, help_text: str = "") -> forms.CharField:
    widget = forms.Textarea({"rows": rows, "dir": "auto"})
    return forms.CharField(
        label=label, required=False, max_length=MAX_TEXT, widget=widget, help_text=help_text
    )


class RubricForm(Form):
    instructions = _text_area("Instructions", 6, "People and judges read the same words.")
    based_on = forms.CharField(widget=forms.HiddenInput)
    included_examples = forms.RegexField(
        r"^[0-9]{1,18}( [0-9]{1,18})*$", required=False, widget=forms.HiddenInput
    )
    keep_current = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, *, grades: int, text: dict[str, Any]) -> None:
        """Builds the form from `text`: a rubric as a dict, with any initial values of the hidden fields."""
        parts = {f"{part}_{n}": grade[part] for n, grade in enumerate(text["grades"]) for part in PARTS}
        super().__init__(data, initial=text | parts)
        self.scale = range(grades)
        self.fields["relevant_from"] = forms.TypedChoiceField(
            label="Lowest grade that counts as relevant",
            help_text="For metrics that only ask whether a result is relevant, such as precision.",
            choices=[(n, n) for n in self.scale[1:]],
            coerce=int,
        )
        for n in self.scale:
            self.fields[f"name_{n}"] = forms.CharField(label="Name", widget=forms.TextInput({"dir": "auto"}))
            self.fields[f"description_{n}"] = _text_area("Description", 2)
            self.fields[f"example_{n}"] = _text_area("Examples", 3)

    def grade_fields(self) -> list[list[forms.BoundField]]:
        return [[self[f"{part}_{n}"] for part in PARTS] for n in self.scale]

    def typed(self) -> dict[str, Any]:
        """Returns the rubric as it was typed in the form, valid or not."""
        values = self.cleaned_data if self.is_bound else self.initial
        return {
            "instructions": values.get("instructions", ""),
            "relevant_from": values.get("relevant_from"),
            "grades": [{part: values.get(f"{part}_{n}", "") for part in PARTS} for n in self.scale],
        }
