"""The pages of all rounds, of one, and of its meeting."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from annotation.errors import InputError
from annotation.models import Member, Role, Round
from annotation.rounds import meetings, pilots
from annotation.rounds.answers import codebook_of, version_of
from annotation.rounds.forms import MeetingForm
from annotation.rounds.progress import list_rounds, progress_of
from annotation.web.access import project_view
from annotation.web.forms import errors_into, number_in, submitted
from reliability.dashboard import html
from reliability.project import stored
from reliability.report import Json
from reliability.rounds.disagreements import describe_topics, list_topics
from reliability.rounds.tables import comparison_table

# More columns than this would not fit beside each other.
MAX_COMPARED = 8
# On either side of the item that is discussed.
CONTEXT_SENTENCES = 2
# With its context, a longer text stands beside the answers, which it would push off the screen.
LONG_TEXT = 400


@never_cache
@project_view(Role.CURATOR)
def all_rounds(request: HttpRequest, member: Member) -> HttpResponse:
    from reliability.rounds.comparison import compare_rounds

    rounds = list_rounds(member.project)
    compared = [one.round for one in rounds if one.answers][-MAX_COMPARED:]
    tables = [comparison_table(one) for one in compare_rounds(member, compared)]
    has_recoding = not all(one.is_pilot for one in compared)
    context = {"rounds": rounds, "tables": tables, "has_recoding": has_recoding}
    return render(request, "rounds/list.html", context)


@never_cache
@project_view(Role.CURATOR)
def one_round(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    project = member.project
    round = get_object_or_404(project.rounds, number=number)
    found = progress_of(round)
    context: Json = {"round": round, "progress": found, "version": version_of(round)}
    if round.is_open:
        present = [person.member.pk for person in found.people]
        context["others"] = pilots.team_of(project).exclude(id__in=present)
    if found.answers:
        try:
            context |= _show_verdict(member, round)
        except InputError as error:
            context["withheld"] = str(error)
    return render(request, "rounds/detail.html", context)


def _show_verdict(member: Member, round: Round) -> Json:
    latest = stored.find_latest(member, {"round": round.number})
    card = latest.report.computed_at and html.card(stored.read_overview(latest.report))
    return {"card": card, "updating": latest.updating}


@never_cache
@project_view(Role.CURATOR)
def meeting(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    """Ask who is there, and then show the round's disagreements one at a time."""
    round = get_object_or_404(member.project.rounds, number=number)
    at = number_in(request.GET, "at")
    if at and round.attendees.filter(pk=member.pk).exists():
        return _show_topic(request, member, round, at)
    form = MeetingForm(submitted(request), round, member)
    if form.is_valid():
        with errors_into(form):
            if round.is_open and member.is_admin:
                pilots.end_pilot(round, by=member)
                messages.success(request, "The pilot has ended.")
            meetings.begin_meeting(round, [*form.cleaned_data["attendees"]], by=member)
            return redirect(f"{request.path}?at=1")
    context = {"round": round, "form": form, "progress": progress_of(round)}
    return render(request, "rounds/attendees.html", context)


def _show_topic(request: HttpRequest, member: Member, round: Round, at: int) -> HttpResponse:
    """Show the item with this place on the agenda or, past its end, what to do next."""
    topics = list_topics(round)
    at = min(at, len(topics) + 1)
    context: Json = {"round": round, "at": at, "count": len(topics)}
    for topic in describe_topics(round, member, topics[at - 1 : at]):
        item = topic["item"]
        near = item["position"] - CONTEXT_SENTENCES, item["position"] + CONTEXT_SENTENCES
        document = item["document"]["id"] if item["document"] else 0
        around = member.project.items.filter(document=document, position__range=near)
        sentences = list(around.order_by("position"))
        length = sum(len(one.text) for one in sentences) or len(item["text"])
        context |= topic | {
            "sentences": sentences,
            "is_long": length > LONG_TEXT,
            "marking": _marking(round, topic),
        }
    return render(request, "rounds/meeting.html", context)


def _marking(round: Round, topic: Json) -> Json | None:
    """Return what the page needs to draw the topic's passages, if it has any."""
    labels = {
        one.name: [label.name for label in one.labels] for one in codebook_of(round).with_passages
    }
    questions = [
        {"answers": one["answers"], "labels": labels[one["name"]]}
        for one in topic["questions"]
        if one["name"] in labels
    ]
    return {"item": topic["item"], "questions": questions} if questions else None
