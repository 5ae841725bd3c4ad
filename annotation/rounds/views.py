"""The pages that start and end rounds."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.codebook.groups import label_groups
from annotation.errors import ConflictError, InputError
from annotation.jobs.due import behind
from annotation.models import Member, Role
from annotation.rounds import pilots, recoding
from annotation.rounds.forms import PilotForm, RecodingForm
from annotation.web.access import project_view
from annotation.web.forms import errors_into, number_in, submitted
from annotation.words import counted

_ROUND_PAGE = "round_reports:detail"


@project_view(Role.ADMIN)
def new_pilot(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    form, outlook = PilotForm(submitted(request), member), []
    if form.is_valid():
        with errors_into(form):
            round = pilots.start_pilot(form.plan(), form.cleaned_data["name"], by=member)
            messages.success(request, "The pilot has begun: its people get its items next.")
            return redirect(_ROUND_PAGE, project.slug, round.number)
    elif not form.is_bound:
        try:
            outlook = pilots.plan_pilot(project, items=form["items"].initial).outlook()
        except InputError as error:
            outlook = [str(error)]
    return render(request, "rounds/new.html", {"form": form, "outlook": outlook})


@require_POST
@project_view(Role.ADMIN)
def end_pilot(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    round = get_object_or_404(member.project.rounds, number=number)
    try:
        pilots.end_pilot(round, by=member)
        messages.success(request, "The pilot has ended, and the study will code its items afresh.")
    except ConflictError as error:
        messages.info(request, str(error))
    return redirect(_ROUND_PAGE, member.project.slug, number)


@require_POST
@project_view(Role.ADMIN)
def add_annotator(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    project = member.project
    round = get_object_or_404(project.rounds, number=number)
    if not (id := number_in(request.POST, "member")):
        raise InputError("Choose the person to add to the pilot.")
    people = pilots.members_with_ids(project, [id], field="member")
    pilots.add_annotators(round, people, by=member)
    messages.success(request, f"{people[0].name} takes part in the pilot.")
    return redirect(_ROUND_PAGE, project.slug, number)


@project_view(Role.ADMIN)
def code_again(request: HttpRequest, member: Member) -> HttpResponse:
    project, codebook = member.project, member.project.codebook
    sent = request.POST or request.GET
    label, name = sent.get("label", ""), None if codebook.is_plain else sent.get("question")
    form = RecodingForm(submitted(request))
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
        counts = recoding.Recoding.named(project, name, label).count_items(project)
        context |= {"count": counts.items, "by_hand": counts.by_hand, "about": counts.is_estimate}
    return render(request, "rounds/again.html", context)
