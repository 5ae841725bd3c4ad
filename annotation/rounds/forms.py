from typing import Any

from django import forms
from django.http import QueryDict

from annotation.items.filters import ItemFilters
from annotation.models import Member, Round
from annotation.rounds import meetings, pilots
from annotation.rounds.draws import BY_DOCUMENT, MAX_ITEMS
from annotation.rounds.names import MAX_NAME

USUAL_ITEMS = 30


def _people(label: str, help_text: str) -> "forms.ModelMultipleChoiceField[Member]":
    return forms.ModelMultipleChoiceField(
        Member.objects.none(),
        label=label,
        help_text=help_text,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )


class RecodingForm(forms.Form):
    name = forms.CharField(label="Name of the round", max_length=MAX_NAME, required=False)


class PilotForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME)
    items = forms.IntegerField(label="Number of items", min_value=1, max_value=MAX_ITEMS)
    by = forms.ChoiceField(label="Draw them", required=False)
    annotators = _people(
        "Only these people",
        "With nobody ticked, it is for all who annotate, even if they join later.",
    )

    def __init__(self, data: QueryDict | None, member: Member) -> None:
        self.project = project = member.project
        name = f"Pilot {project.rounds.filter(is_pilot=True).count() + 1}"
        items = min(USUAL_ITEMS, max(project.item_count // 3, 1))
        super().__init__(data, initial={"name": name, "items": items})
        columns = ItemFilters(QueryDict(), member).metadata_keys()
        columns = list(dict.fromkeys([*columns, *[BY_DOCUMENT] * project.documents.exists()]))
        fields: Any = self.fields
        fields["by"].choices = [("", "At random"), *((one, f"Evenly by {one}") for one in columns)]
        fields["annotators"].queryset = pilots.team_of(project)
        if not columns:
            fields["by"].widget = forms.HiddenInput()

    def plan(self) -> pilots.PilotPlan:
        sent = self.cleaned_data
        return pilots.plan_pilot(
            self.project, items=sent["items"], column=sent["by"], annotators=[*sent["annotators"]]
        )


class MeetingForm(forms.Form):
    attendees = _people("Who else will see the screen?", "")

    def __init__(self, data: QueryDict | None, round: Round, viewer: Member) -> None:
        super().__init__(data, initial={"attendees": meetings.expected_attendees(round)})
        fields: Any = self.fields
        fields["attendees"].queryset = pilots.team_of(round.project).exclude(pk=viewer.pk)
