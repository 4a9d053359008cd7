from collections.abc import Callable
from typing import Any

from django import forms

from labelling.project_jobs.forms import LimitsForm
from labelling.project_jobs.selectors import last_budget
from labelling.projects.models import Project
from llm.limits import MOST_CONCURRENCY


class BudgetForm(LimitsForm):
    concurrency = forms.IntegerField(
        label="Calls at once", required=False, min_value=1, max_value=MOST_CONCURRENCY
    )


def budget_form(project: Project, task: Callable[..., Any], data: Any = None) -> BudgetForm:
    """The form for a job's budget, filled in with that of the last such job."""
    return BudgetForm(data, initial=last_budget(project, task))
