"""The pages that start and end rounds."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.answers.gold_rules import SET_BY_HAND
from annotation.answers.reader import gold_of
from annotation.codebook.groups import label_groups
from annotation.jobs.due import behind
from annotation.models import Member, Role
from annotation.rounds import recoding
from annotation.web.access import project_view
from annotation.web.forms import errors_into, submitted
from annotation.words import counted


class _RoundForm(forms.Form):
    name = forms.CharField(label="Name of the round", max_length=200, required=False)


@project_view(Role.ADMIN)
def code_again(request: HttpRequest, member: Member) -> HttpResponse:
    project, codebook = member.project, member.project.codebook
    sent = request.POST or request.GET
    label, name = sent.get("label", ""), None if codebook.is_plain else sent.get("question")
    form = _RoundForm(submitted(request))
    if form.is_valid():
        with errors_into(form):
            round, count = recoding.code_again(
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
        "rounds": project.rounds.filter(is_pilot=False).order_by("-number"),
        "job": behind(project, "code_again"),
    }
    if question and (label or name):
        items_sent = recoding.Recoding.named(project, name, label).items(project)
        by_hand = gold_of(project, question).filter(state__in=SET_BY_HAND, item__in=items_sent)
        context |= {"count": items_sent.count(), "by_hand": by_hand.count()}
    return render(request, "rounds/again.html", context)
