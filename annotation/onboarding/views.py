import re
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.answers.reader import gold_keys
from annotation.answers.values import keys_to_json
from annotation.codebook import Codebook
from annotation.errors import InputError
from annotation.models import Member, Role
from annotation.onboarding import setup
from annotation.onboarding.results import list_results
from annotation.onboarding.training_round import training_items
from annotation.web.access import project_view
from annotation.web.forms import errors_into
from annotation.words import counted


class SettingsForm(forms.Form):
    pass_mark = forms.IntegerField(
        label="Pass mark, in percent",
        required=False,
        help_text="The share of training answers that must equal gold. Anyone below it waits "
        "for you. Empty: everyone passes.",
    )
    check_every = forms.IntegerField(
        label="One hidden check in about every … items",
        required=False,
        help_text="A gold item that looks like any other, with no feedback. Empty: none.",
    )
    repeat_every = forms.IntegerField(
        label="One repeat in about every … items",
        required=False,
        help_text="An item that the same person answered a while ago, to see whether they agree "
        "with themselves. Empty: none.",
    )


class ItemsForm(forms.Form):
    count = forms.IntegerField(
        label="Number of gold items",
        required=False,
        min_value=1,
        initial=10,
        help_text="They are chosen to cover as many labels as they can.",
    )
    keys = forms.CharField(
        label="Or these items", required=False, help_text="Their ids, with commas between them."
    )


class RowForm(forms.Form):
    """The buttons in the tables."""

    remove = forms.IntegerField(required=False)
    due = forms.IntegerField(required=False)
    excused = forms.IntegerField(required=False)


@project_view(Role.ADMIN)
def training(request: HttpRequest, member: Member) -> HttpResponse:
    project, action = member.project, request.POST.get("action")
    settings_form = SettingsForm(
        request.POST if action == "settings" else None,
        initial={name: getattr(project, name) or None for name in setup.SETTINGS},
    )
    items_form = ItemsForm(request.POST if action == "add" else None)
    for form, apply in (
        (settings_form, _save_settings),
        (items_form, _add_items),
        (RowForm(request.POST if action == "row" else None), _change_row),
    ):
        if form.is_valid():
            with errors_into(form):
                messages.success(request, apply(member, form))
                return redirect("team:training", project.slug)
        if isinstance(form, RowForm) and form.errors:
            messages.error(request, "That person or item is no longer in this list.")
    items = list(training_items(project).order_by("rank").values("id", "key", "text"))
    codebook, gold = project.codebook, gold_keys([one["id"] for one in items])
    results = list_results(project, list(setup.trainees(project).filter(worker=None)))
    context = {
        "settings_form": settings_form,
        "items_form": items_form,
        "items": [{**one, "gold": keys_to_json(codebook, gold.get(one["id"]))} for one in items],
        "results": [{**one, "by_question": _rows_by_question(codebook, one)} for one in results],
    }
    return render(request, "training/training.html", context)


def _rows_by_question(codebook: Codebook, result: dict[str, Any]) -> list[dict[str, Any]]:
    """Return a row of a person's three scores for each question on which they have any."""
    kinds = ("training", "checks", "repeats")
    rows = [
        {"name": one.name, **{kind: result[kind]["questions"].get(one.name) for kind in kinds}}
        for one in codebook.in_use
        if not codebook.is_plain
    ]
    return [row for row in rows if any(row[kind] for kind in kinds)]


def _save_settings(admin: Member, form: forms.Form) -> str:
    setup.change_training(admin, **{name: value or 0 for name, value in form.cleaned_data.items()})
    return "Saved."


def _add_items(admin: Member, form: forms.Form) -> str:
    keys = [key.strip() for key in re.split("[,;]", form.cleaned_data["keys"]) if key.strip()]
    count = 0 if keys else form.cleaned_data["count"] or 0
    added = setup.add_training_items(admin, count=count, keys=keys)
    short = " No more have gold and all their answers yet." if added < count else ""
    return f"Added {counted(added, 'training item')}.{short}"


def _change_row(admin: Member, form: forms.Form) -> str:
    if item_id := form.cleaned_data["remove"]:
        setup.remove_training_item(admin, item_id)
        return "Removed the item from the round."
    for state, outcome in (("due", "takes the round again"), ("excused", "can start work")):
        if trainee := admin.project.members.filter(id=form.cleaned_data[state]).first():
            setup.set_training_state(admin, trainee, state)
            return f"{trainee.name} {outcome}."
    raise InputError("There is no such member.")
