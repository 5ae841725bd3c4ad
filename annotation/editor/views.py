"""Reading, editing and following the codebook."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.codebook.spec import MAX_QUESTIONS, to_spec
from annotation.editor import descriptions
from annotation.editor.versions import used_categories
from annotation.models import Member, Role
from annotation.web.access import project_view
from annotation.web.forms import submitted
from annotation.web.pagination import page_of


class _ReadForm(forms.Form):
    version = forms.IntegerField()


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
    may_recode = member.is_admin and project.members.filter(answered__gt=0).exists()
    context = {"page": page, "history": history, "may_recode": may_recode}
    return render(request, "codebook/versions.html", context)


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
