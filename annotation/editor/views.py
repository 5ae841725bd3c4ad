"""Reading, editing and following the codebook."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.answers.gold_rules import SET_BY_HAND
from annotation.answers.reader import gold_of
from annotation.codebook.groups import label_groups
from annotation.codebook.spec import MAX_QUESTIONS, to_spec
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
        "questions": [descriptions.describe_question(codebook, one) for one in codebook.in_use],
        "retired": [question for question in codebook.questions if question.retired],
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
        "used": {id: sorted(nodes) for id, nodes in used_categories(project).items()},
        "maxQuestions": MAX_QUESTIONS,
        "draftKey": member.storage_key("codebook-draft"),
    }
    return render(request, "codebook/edit.html", {"data": data})


@project_view(Role.ADMIN)
def code_again(request: HttpRequest, member: Member) -> HttpResponse:
    project, codebook = member.project, member.project.codebook
    sent = request.POST or request.GET
    label, name = sent.get("label", ""), None if codebook.is_plain else sent.get("question")
    form = _RoundForm(submitted(request))
    if form.is_valid():
        with errors_into(form):
            round, count = rounds.code_again(
                project, question=name, label=label, by=member, **form.cleaned_data
            )
            items = counted(count, "item")
            messages.success(request, f"Round {round.number} has begun, with {items} to code.")
            return redirect("codebook:rounds", project.slug)
    question = codebook.question(name) if name or codebook.is_plain else None
    context = {
        "form": form,
        "codebook": codebook,
        "question": question,
        "label": label,
        "names": list(label_groups(question)) if question else [],
        "rounds": project.rounds.order_by("-number"),
        "job": behind(project, "code_again"),
    }
    if question and (label or name):
        items_sent = rounds.Recoding.named(project, name, label).items(project)
        by_hand = gold_of(project, question).filter(state__in=SET_BY_HAND, item__in=items_sent)
        context |= {"count": items_sent.count(), "by_hand": by_hand.count()}
    return render(request, "codebook/rounds.html", context)
