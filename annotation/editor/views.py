"""Reading, editing and following the codebook."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.answers.gold_rules import SET_BY_HAND
from annotation.codebook.groups import label_groups
from annotation.codebook.spec import to_spec
from annotation.editor import descriptions, rounds
from annotation.editor.versions import used_categories
from annotation.jobs.due import behind
from annotation.models import Member, Role
from annotation.web.access import project_view
from annotation.web.forms import errors_into, submitted
from annotation.web.pagination import page_of
from annotation.words import counted


class _ReadForm(forms.Form):
    version = forms.IntegerField()


class _RoundForm(forms.Form):
    label = forms.CharField(max_length=300)
    name = forms.CharField(label="Name of the round", max_length=200, required=False)


@project_view(Role.ANNOTATOR)
def read(request: HttpRequest, member: Member, number: int | None = None) -> HttpResponse:
    project = member.project
    version = get_object_or_404(project.versions.defer("spec"), number=number or project.version)
    codebook = project.codebook_at(version.number)
    context = {
        "version": version,
        "codebook": codebook,
        "guidelines": descriptions.guidelines_html(codebook.guidelines),
        "outline": descriptions.outline(codebook),
        "gone": descriptions.gone(codebook),
        "differences": to_spec(codebook)["differences"],
    }
    return render(request, "codebook/read.html", context)


@project_view(Role.ANNOTATOR)
def versions(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    listed = project.versions.defer("spec").select_related("author").order_by("-number")
    page = page_of(request, listed, 10)
    history = [(version, descriptions.changes_in(project, version.number)) for version in page.rows]
    return render(request, "codebook/versions.html", {"page": page, "history": history})


@project_view(Role.ANNOTATOR)
def changes(request: HttpRequest, member: Member) -> HttpResponse:
    form, news = _ReadForm(submitted(request)), descriptions.news_for(member)
    if form.is_valid() or not news["changes"]:
        descriptions.mark_read(
            member, form.cleaned_data["version"] if form.is_valid() else news["version"]
        )
        return redirect("work:annotate", member.project.slug)
    return render(request, "codebook/changes.html", news)


@project_view(Role.ADMIN)
def edit(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    data = {
        "codebook": to_spec(project.codebook),
        "version": project.version,
        "used": sorted(used_categories(project)),
        "draftKey": member.storage_key("codebook-draft"),
    }
    return render(request, "codebook/edit.html", {"data": data})


@project_view(Role.ADMIN)
def code_again(request: HttpRequest, member: Member) -> HttpResponse:
    project, label = member.project, request.GET.get("label", "")
    form = _RoundForm(submitted(request))
    if form.is_valid():
        with errors_into(form):
            round, count = rounds.code_again(project, by=member, **form.cleaned_data)
            items = counted(count, "item")
            messages.success(request, f"Round {round.number} has begun, with {items} to code.")
            return redirect("codebook:rounds", project.slug)
    context = {
        "form": form,
        "label": label,
        "names": list(label_groups(project.codebook)),
        "rounds": project.rounds.order_by("-number"),
        "job": behind(project, "code_again"),
    }
    if label:
        states = list(rounds.items_under(project, label).values_list("state", flat=True))
        context |= {"count": len(states), "by_hand": sum(one in SET_BY_HAND for one in states)}
    return render(request, "codebook/rounds.html", context)
