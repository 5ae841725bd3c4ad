from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.models import Member, Role
from annotation.web.access import project_view
from annotation.web.forms import errors_into, id_in, submitted
from annotation.web.pagination import page_of
from goldstandard.decisions.focus import Focus
from goldstandard.decisions.outcomes import MAX_NOTE
from goldstandard.releases import comparisons
from goldstandard.releases.freeze import MAX_NAME, create_release


class ReleaseForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME, widget=forms.TextInput({"placeholder": "v1"}))
    note = forms.CharField(label="Note (optional)", max_length=MAX_NOTE, required=False)


@project_view(Role.CURATOR)
def releases(request: HttpRequest, member: Member) -> HttpResponse:
    form = ReleaseForm(submitted(request), label_suffix="")
    if form.is_valid():
        with errors_into(form):
            release = create_release(member, **form.cleaned_data)
            if release.frozen_at:
                messages.success(request, f"“{release}” is frozen.")
            return redirect(request.path)
    found = list(member.project.releases.select_related("author").order_by("-id"))
    frozen = [release for release in found if release.frozen_at]
    context = {"tab": "releases", "form": form, "releases": found, "frozen": frozen}
    return render(request, "gold/releases.html", context)


@project_view(Role.CURATOR)
def compare(request: HttpRequest, member: Member) -> HttpResponse:
    if not request.GET:
        return redirect("gold:releases", member.project.slug)
    old, new = (
        get_object_or_404(member.project.releases, pk=id_in(request.GET, side))
        for side in ("old", "new")
    )
    comparison = comparisons.compare_releases(old, new)
    focus = Focus.of(member, request.GET.get("question"))
    context = {"tab": "releases", "old": old, "new": new, "focus": focus}
    context |= comparisons.describe_counts(focus, comparison)
    if comparison.counts:
        page = page_of(request, comparisons.list_changes(focus, comparison))
        context |= {"changes": comparisons.describe_changes(focus, page.rows), "page": page}
    return render(request, "gold/compare.html", context)
