"""The admin's pages about the team."""

from django.contrib import messages
from django.db.models import Max, Q, QuerySet
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotation.errors import InputError
from annotation.jobs.due import behind
from annotation.models import Link, Member, Project, Role, Worker
from annotation.team import forms, members
from annotation.team.documents import assign, documents_named
from annotation.team.invitations import administered, hand_over, invite, link_for, why_no_reset
from annotation.team.loaded_names import absorb
from annotation.web.access import project_view
from annotation.web.forms import errors_into, submitted
from annotation.web.pagination import page_of
from annotation.web.shown_once import redirect_with_secret, render_once, secret_for


def team_of(project: Project) -> QuerySet[Member]:
    until = Max("links__expires_at", filter=Q(links__purpose=Link.Purpose.INVITE))
    return project.members.select_related("user").annotate(invited_until=until)


@project_view(Role.ADMIN)
def team(request: HttpRequest, member: Member) -> HttpResponse:
    form = forms.InviteForm(submitted(request))
    if form.is_valid():
        with errors_into(form):
            sent = form.cleaned_data
            invited, path = invite(name=sent["name"], role=sent["role"], by=member)
            return _show_link(request, invited, path, sent.get("email", ""))
    link = secret_for(request)
    everyone = team_of(member.project)
    people = list(everyone.filter(worker=None).order_by("status", Lower("name")))
    context = {
        "form": form,
        "people": people,
        "now": timezone.now(),
        "job": behind(member.project, "map_names") or behind(member.project, "set_aside"),
        "link": link,
        "linked": link and everyone.filter(pk=link["member"]).first(),
        "workers": member.project.members.exclude(worker=None).count(),
    }
    return render_once(request, "team/members.html", context)


@project_view(Role.ADMIN)
def person(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    shown = _person(member, member_id)
    initial = {name: getattr(shown, name) for name in forms.MemberForm.base_fields}
    form = forms.MemberForm(submitted(request), initial=initial)
    if worker := Worker.objects.filter(member=shown).first():
        del form.fields["role"]
        form.fields[
            "status"
        ].help_text = (
            "Someone who has finished or dropped out is paused. Removing them blocks them."
        )
    if form.is_valid():
        with errors_into(form):
            members.change_member(_person(member, member_id), by=member, **form.cleaned_data)
            return _done(request, member, "Saved.", about=shown)
    context = {
        "person": shown,
        "worker": worker,
        "form": form,
        "mail_form": forms.MailForm(),
        "mapping_form": forms.MappingForm(None, shown),
        "no_reset": shown.user and why_no_reset(shown.user, by=member),
    }
    return render(request, "team/person.html", context)


@require_POST
@project_view(Role.ADMIN)
def link(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    person, form = _person(member, member_id), forms.MailForm(request.POST)
    if not form.is_valid():
        raise InputError("That is not an email address.")
    path = link_for(person, by=member)
    return _show_link(request, person, path, form.cleaned_data.get("email", ""))


@require_POST
@project_view(Role.ADMIN)
def map_name(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    name = _person(member, member_id)
    form = forms.MappingForm(request.POST, name)
    if not form.is_valid():
        raise InputError("Choose the member whose answers these are.")
    into = form.cleaned_data["into"]
    are = "are now" if absorb(name, into=into, by=member) else "are becoming"
    return _done(request, member, f"The answers of {name.name} {are} those of {into.name}.")


@require_POST
@project_view(Role.ADMIN)
def remove(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    person = _person(member, member_id)
    members.remove_member(person, by=member)
    return _done(
        request, member, f"Removed {person.name}. Any answers of theirs are kept.", about=person
    )


@require_POST
@project_view(Role.ADMIN)
def set_aside(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    person, aside = _person(member, member_id), "put_back" not in request.POST
    members.change_member(person, by=member, set_aside=aside)
    outcome = "are set aside" if aside else "count again"
    return _done(request, member, f"The answers of {person.name} {outcome}.", about=person)


@require_POST
@project_view(Role.ADMIN)
def pseudonymise(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    person = _person(member, member_id)
    members.pseudonymise(person, by=member)
    return _done(
        request, member, f"Their work now stands under the name {person.name}.", about=person
    )


@project_view(Role.ADMIN)
def documents(request: HttpRequest, member: Member) -> HttpResponse:
    project, query = member.project, request.GET.get("q", "")
    found = documents_named(project, query)
    form = forms.AssignForm(submitted(request))
    if form.is_valid():
        with errors_into(form):
            sent = form.cleaned_data
            ids = (
                list(found.values_list("id", flat=True)) if sent["all_found"] else sent["documents"]
            )
            assign(project, document_ids=ids, member_ids=sent["members"], by=member)
            messages.success(request, "Saved who is given these documents.")
            return redirect(request.get_full_path())
    listed = found.order_by("name").prefetch_related("assignees")
    context = {
        "form": form,
        "query": query,
        "page": page_of(request, listed, 50),
        "count": found.count(),
        "people": project.members.filter(worker=None)
        .exclude(status=Member.Status.REMOVED)
        .order_by("name"),
    }
    return render(request, "team/documents.html", context)


def _person(member: Member, member_id: int) -> Member:
    return get_object_or_404(member.project.members, pk=member_id)


def _show_link(request: HttpRequest, person: Member, path: str, email: str) -> HttpResponse:
    handover = hand_over(request, person, path, email=email)
    if handover["mailed"]:
        messages.success(request, f"Mailed the link to {email}.")
    elif email:
        messages.warning(request, "The mail could not be sent. Pass the link on yourself.")
    team_page = reverse("team:members", args=[person.project.slug])
    return redirect_with_secret(request, team_page, handover)


def _done(
    request: HttpRequest, member: Member, message: str, *, about: Member | None = None
) -> HttpResponse:
    """Go back to the team or crowd, or to the projects for an admin who has given up that role."""
    messages.success(request, message)
    if worker := about and Worker.objects.filter(member=about.pk or 0).first():
        return redirect("crowd:detail", member.project.slug, worker.crowd_id)
    if administered(member.user_id).filter(pk=member.pk).exists():
        return redirect("team:members", member.project.slug)
    return redirect("projects:list")
