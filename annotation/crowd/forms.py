from typing import Any

from django import forms

from annotation.crowd import crowds
from annotation.crowd.pay_lists import AMOUNT
from annotation.crowd.roster import Action
from annotation.models import Crowd, PayList
from annotation.team.forms import IdsField


def _code_field(label: str, help_text: str = "") -> forms.CharField:
    return forms.CharField(label=label, max_length=40, required=False, help_text=help_text)


class CrowdForm(forms.Form):
    name = forms.CharField(max_length=200, help_text="People see it when they open the link.")
    source = forms.ChoiceField(label="Who comes", choices=Crowd.Source.choices)
    workspace = forms.CharField(
        label="Your workspace's id at Prolific",
        max_length=24,
        required=False,
        help_text="Turn on the secure external URL in your study. Links signed for any other "
        "workspace are refused.",
    )
    quota = forms.IntegerField(
        label="Answers from each person",
        min_value=1,
        max_value=crowds.MAX_QUOTA,
        required=False,
        help_text="Hidden checks count, and training does not. A class can do without a limit.",
    )
    places = forms.IntegerField(
        min_value=1,
        max_value=crowds.MAX_PLACES,
        help_text="The most people who may be at work or have finished.",
    )
    consent = forms.CharField(
        label="Consent text",
        max_length=crowds.MAX_CONSENT,
        widget=forms.Textarea({"rows": 6, "dir": "auto"}),
        help_text="Who you are, what the task is, what you store and how to withdraw. It takes "
        "Markdown. Each person's agreement is kept with this text and its time.",
    )
    finished_code = _code_field(
        "Code for finishing", "A code that you leave empty is made for you."
    )
    failed_code = _code_field("Code for failing the training twice")
    no_work_code = _code_field("Code for finding no work or no place")
    exit_address = forms.CharField(
        label="Address to send people to at the end",
        max_length=crowds.MAX_ADDRESS,
        required=False,
        help_text="{code} in it stands for their code. Empty: Prolific, or nowhere for a class.",
    )
    idle_minutes = forms.IntegerField(
        label="Minutes without work until a place is freed",
        min_value=crowds.MIN_IDLE_MINUTES,
        max_value=crowds.MAX_IDLE_MINUTES,
        required=False,
        help_text="Empty: 30 for Prolific, and a week for a class.",
    )


class WorkersForm(forms.Form):
    action = forms.ChoiceField(choices=Action.choices)
    workers = IdsField(required=False)
    prolific_ids = forms.CharField(required=False)


class PayForm(forms.Form):
    kind = forms.ChoiceField(choices=PayList.Kind.choices)
    workers = IdsField(required=False)
    each = forms.DecimalField(label="Bonus for each worker", required=False, **AMOUNT)
    per_answer = forms.DecimalField(label="and for each answer", required=False, **AMOUNT)


class EntryForm(forms.Form):
    name = forms.CharField(
        label="Your name",
        max_length=150,
        widget=forms.TextInput({"autocomplete": "name", "dir": "auto"}),
        help_text="The people who run this project see it beside your answers.",
    )
    agrees = forms.BooleanField(
        label="I have read this, and I agree to take part.",
        error_messages={"required": "You can take part only if you agree."},
    )

    def __init__(self, data: Any, crowd: Crowd) -> None:
        super().__init__(data)
        if crowd.is_prolific:
            del self.fields["name"]
