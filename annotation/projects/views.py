from typing import get_args

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotation.audit import Topic
from annotation.models import Member, Role
from annotation.projects import forms, lifecycle, progress, project_settings
from annotation.projects.lifecycle import delete_project, live_projects
from annotation.projects.namesakes import find_namesakes
from annotation.web.access import memberships, project_view
from annotation.web.forms import errors_into, submitted
from annotation.web.pagination import page_of


@login_required
def project_list(request: HttpRequest) -> HttpResponse:
    own = memberships(request.user)
    others = live_projects().exclude(pk__in=own.values("project")).order_by("name")
    context = {"memberships": own, "others": others if request.user.is_superuser else ()}
    return render(request, "projects/list.html", context)


@login_required
def new_project(request: HttpRequest) -> HttpResponse:
    lifecycle.check_installation_admin(request.user)
    form = forms.NewProjectForm(submitted(request), request.FILES or None)
    if form.is_valid():
        with errors_into(form):
            sent, notices = form.cleaned_data, list[str]()
            project = lifecycle.create_project(
                slug=sent["slug"] or lifecycle.free_slug(sent["name"]),
                codebook=form.codebook(notices),
                admin=request.user,  # type: ignore[arg-type]
                **{name: sent[name] for name in ("name", "per_item", "blind_share")},
            )
            for notice in notices:
                messages.info(request, notice)
            is_outline = sent["source"] == "questions"
            return redirect("codebook:edit" if is_outline else "projects:overview", project.slug)
    return render(request, "projects/new.html", {"form": form})


@require_POST
@login_required
def join(request: HttpRequest, slug: str) -> HttpResponse:
    lifecycle.join_as_admin(slug, request.user)
    return redirect("projects:overview", slug)


@project_view(Role.ADMIN)
def settings(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    form = forms.SettingsForm(submitted(request), project)
    if form.is_valid():
        with errors_into(form):
            project_settings.change_settings(project, by=member, **form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect("projects:settings", project.slug)
    context = {
        "form": form,
        "obstacles": progress.obstacles(project),
        "singles": project_settings.wanting_second_answers(project).count(),
    }
    return render(request, "projects/settings.html", context)


@require_POST
@project_view(Role.ADMIN)
def second_answers(request: HttpRequest, member: Member) -> HttpResponse:
    count = project_settings.ask_for_second_answers(member.project, by=member)
    messages.success(request, f"Items that are open for a second answer now: {count:,}.")
    return redirect("projects:overview", member.project.slug)


@project_view(Role.ADMIN)
def delete(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    has_namesakes = bool(find_namesakes(project, request.user))
    form = forms.DeleteForm(submitted(request), project, has_namesakes=has_namesakes)
    if form.is_valid():
        with errors_into(form):
            delete_project(project, typed_name=form.cleaned_data["name"])
            messages.success(request, f"Deleted {project.name} ({project.slug}).")
            return redirect("projects:list")
    answers = project.members.aggregate(sum=Sum("answered"))["sum"]
    return render(request, "projects/delete.html", {"form": form, "answers": answers})


@project_view(Role.ADMIN)
def audit_log(request: HttpRequest, member: Member) -> HttpResponse:
    entries = member.project.audit_entries.prefetch_related("actor", "subject").order_by("-id")
    topics, topic = get_args(Topic), request.GET.get("topic")
    if topic in topics:
        entries = entries.filter(topic=topic)
    page = page_of(request, entries, 100)
    return render(request, "projects/audit.html", {"page": page, "topics": topics, "topic": topic})
