from django import forms

from core.forms import Form
from llm.limits import MOST_COUNT, MOST_DOLLARS


class LimitsForm(Form):
    max_cost = forms.FloatField(label="Most US dollars", required=False, min_value=0, max_value=MOST_DOLLARS)
    max_tokens = forms.IntegerField(label="Most tokens", required=False, min_value=0, max_value=MOST_COUNT)
    max_judgments = forms.IntegerField(label="Most calls", required=False, min_value=0, max_value=MOST_COUNT)
