"""The rubric editor's form."""

from dataclasses import asdict
from typing import Any

from django import forms

from core.forms import Form
from labelling.rubrics.text import GRADE_COUNTS, MAX_TEXT, SCALES, WORDED_PARTS, starter_rubric

PARTS = (*WORDED_PARTS, "gain")
COUNTS = {str(count): f"{count} grades" for count in GRADE_COUNTS}
EVERY_GRADE = range(GRADE_COUNTS[-1])
BLANK_GRADE = dict.fromkeys(WORDED_PARTS, "")


def _text_area(label: str, rows: int, help_text: str = "") -> forms.CharField:
    widget = forms.Textarea({"rows": rows, "dir": "auto"})
    return forms.CharField(
        label=label, required=False, max_length=MAX_TEXT, widget=widget, help_text=help_text
    )


class RubricForm(Form):
    """Grades beyond the scale stay as hidden fields, so that trying a shorter scale loses no text."""

    instructions = _text_area("Instructions", 6, "People and judges read the same words.")
    # The form carries its number of grades, in case another lead changes the project's meanwhile.
    scale_size = forms.CharField(required=False, widget=forms.HiddenInput)
    new_scale = forms.ChoiceField(
        label="Scale", required=False, choices={"Your own grades": COUNTS, "Ready grades": SCALES}
    )
    based_on = forms.CharField(widget=forms.HiddenInput)
    included_examples = forms.RegexField(
        r"^[0-9]{1,18}( [0-9]{1,18})*$", required=False, widget=forms.HiddenInput
    )
    relabel = forms.BooleanField(required=False)

    def __init__(self, data: Any, *, text: dict[str, Any], size: int = 0) -> None:
        """Builds the form from `text`: a rubric as a dict, with any initial values of the hidden fields."""
        sent = data and data.get("scale_size")
        size = int(sent) if sent in COUNTS else size or len(text["grades"])
        parts = {f"{part}_{n}": grade[part] for n, grade in enumerate(text["grades"]) for part in grade}
        super().__init__(data, initial=text | parts | {"scale_size": size, "new_scale": size})
        self.scale = range(size)
        self.fields["relevant_from"] = forms.TypedChoiceField(
            label="Lowest grade that counts as relevant",
            help_text="For metrics that only ask whether a result is relevant, such as precision.",
            choices=[(n, n) for n in self.scale[1:]],
            coerce=int,
        )
        for n in EVERY_GRADE:
            fields = {
                "name": forms.CharField(label="Name", widget=forms.TextInput({"dir": "auto"})),
                "description": _text_area("Description", 2),
                "example": _text_area("Examples", 3),
                "gain": forms.FloatField(
                    label="Gain in DCG and nDCG", required=False, widget=forms.NumberInput({"placeholder": n})
                ),
            }
            for part, field in fields.items():
                if n not in self.scale:
                    field.required, field.widget = False, forms.HiddenInput()
                self.fields[f"{part}_{n}"] = field

    def grade_fields(self) -> list[list[forms.BoundField]]:
        return [[self[f"{part}_{n}"] for part in PARTS] for n in self.scale]

    def typed(self) -> dict[str, Any]:
        """Returns the rubric as it was typed in the form, valid or not."""
        values = self._values()
        return {
            "instructions": values.get("instructions", ""),
            "relevant_from": values.get("relevant_from"),
            "grades": [self._grade(n) for n in self.scale],
        }

    def chosen_scale(self) -> str | None:
        """Returns the scale that the lead asks to see, or None for an ordinary save."""
        chosen = self.data.get("new_scale")
        return chosen if "change_scale" in self.data or chosen != str(len(self.scale)) else None

    def on_scale(self, scale: str, saved: dict[str, Any]) -> "RubricForm":
        """Returns an unsaved form with so many grades, or with ready ones, and all that the lead has typed.

        Ready grades take the place of those that are blank, saved already or themselves ready.
        """
        self.is_valid()
        grades, size = [self._grade(n) for n in EVERY_GRADE], len(self.scale)
        text = {name: self[name].value() for name in self.fields if not name[-1].isdigit()}
        if scale in SCALES:
            starters = {name: asdict(starter_rubric(name)) for name in SCALES}
            known = [BLANK_GRADE, *(g for rubric in (saved, *starters.values()) for g in rubric["grades"])]
            ready = dict(enumerate(starters[scale]["grades"]))
            grades = [ready.get(n, grade) if grade in known else grade for n, grade in enumerate(grades)]
            size, text["relevant_from"] = len(ready), starters[scale]["relevant_from"]
        elif scale in COUNTS:
            size = int(scale)
            text["relevant_from"] = min(self.typed()["relevant_from"] or size // 2, size - 1)
        return RubricForm(None, text=text | {"grades": grades}, size=size)

    def _values(self) -> dict[str, Any]:
        return self.cleaned_data if self.is_bound else dict(self.initial)

    def _grade(self, n: int) -> dict[str, Any]:
        values = self._values()
        words = {part: values.get(f"{part}_{n}", "").replace("\r\n", "\n") for part in WORDED_PARTS}
        return words if (gain := values.get(f"gain_{n}")) is None else words | {"gain": gain}
