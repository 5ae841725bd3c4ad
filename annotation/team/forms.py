from typing import Any

from django import forms
from django.conf import settings

from annotation.models import Member, Role

MAX_QUOTA = 10**9


class MailForm(forms.Form):
    email = forms.EmailField(label="Mail the link to (optional)", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not settings.SENDS_MAIL:
            del self.fields["email"]


class InviteForm(MailForm):
    field_order = ["name", "role"]
    name = forms.CharField(max_length=200, widget=forms.TextInput({"autocomplete": "off"}))
    role = forms.ChoiceField(choices=Role.choices)


class MemberForm(forms.Form):
    name = forms.CharField(max_length=200, help_text="As it stands in reports and exports.")
    role = forms.ChoiceField(choices=Role.choices)
    status = forms.ChoiceField(
        choices=Member.Status.choices,
        help_text="A paused member is given no items, and can decide, change and export nothing. "
        "A removed one cannot open the project. "
        "Their answers stay either way.",
    )
    quota = forms.IntegerField(
        min_value=0,
        max_value=MAX_QUOTA,
        required=False,
        help_text="The most items that they answer in all. Empty for no limit.",
    )


class MappingForm(forms.Form):
    into = forms.ModelChoiceField(Member.objects.none(), label="The same person as")

    def __init__(self, data: Any, name: Member) -> None:
        super().__init__(data)
        others = name.project.members.exclude(pk=name.pk).order_by("name")
        self.fields["into"].queryset = others  # type: ignore[attr-defined]


class IdsField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[int]:
        return [forms.IntegerField().clean(one) for one in value or ()]


class AssignForm(forms.Form):
    documents = IdsField(required=False)
    members = IdsField(required=False)
    all_found = forms.BooleanField(required=False)
