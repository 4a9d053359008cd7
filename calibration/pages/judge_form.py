from collections.abc import Sequence

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from calibration.actions.judges import MOST_PROMPT_CHARS, Example, create_judge
from calibration.judges.prompt import DEFAULT_PROMPT
from calibration.models.endpoint import Endpoint
from calibration.models.judge import Judge
from calibration.selectors.judges import versions_of
from core.errors import BadInput
from core.fields import max_length_of
from labelling.access import ProjectRequest, lead_page
from labelling.models.project import Project
from labelling.pages.forms import Form, failures_on
from llm.spec import LONGEST_SPEC


class ModelForm(Form):
    endpoint = forms.ModelChoiceField(Endpoint.objects.all(), to_field_name="name", empty_label=None)
    model = forms.RegexField(
        r"^[^,]+$",
        max_length=max_length_of(Judge, "model"),
        help_text="Its name at the endpoint. A dated snapshot keeps a freeze longest.",
    )
    prompt = forms.CharField(
        widget=forms.Textarea({"rows": 6}),
        initial=DEFAULT_PROMPT,
        max_length=MOST_PROMPT_CHARS,
        help_text="The rubric, the query and the document are added after it.",
    )
    options = forms.CharField(
        required=False,
        max_length=LONGEST_SPEC,
        help_text="Optional, as name=value with commas between: temperature, top_p, seed, max_tokens, "
        "reasoning_effort, max_document_chars, timeout, retries, and input_price and output_price "
        "in US dollars for a million tokens.",
    )

    def spec(self) -> str:
        return "openai={model},endpoint={endpoint},{options}".format(**self.cleaned_data)

    def save(self, project: Project, name: str, examples: Sequence[Example] = ()) -> Judge:
        prompt = self.cleaned_data["prompt"]
        return create_judge(
            project=project, name=name, spec=self.spec(), prompt=prompt, examples=examples, operator=False
        )


class NewModelForm(ModelForm):
    name = forms.CharField(
        max_length=max_length_of(Judge, "name"), widget=forms.TextInput({"autofocus": True})
    )
    field_order = ["name"]


@lead_page
def judge_new(request: ProjectRequest, project: Project) -> HttpResponse:
    if "mock" in request.POST:
        return _saved(
            request, create_judge(project=project, name=_unused(project, "mock"), spec="mock", operator=False)
        )
    form = NewModelForm(request.POST or None)
    if form.is_valid():
        with failures_on(form):
            return _saved(request, form.save(project, _unused(project, form.cleaned_data["name"])))
    context = {"form": form, "has_endpoints": Endpoint.objects.exists()}
    return render(request, "calibration/judges/new.html", context)


def _unused(project: Project, name: str) -> str:
    if versions_of(project, name).exists():
        raise BadInput(f"There is a judge named {name} already.")
    return name


def _saved(request: ProjectRequest, judge: Judge) -> HttpResponse:
    messages.success(request, f"Saved {judge}.")
    return redirect("judge", judge.project.slug, judge.name)


urlpatterns = [
    path("projects/<slug:project>/judges/new/", judge_new, name="judge-new"),
]
