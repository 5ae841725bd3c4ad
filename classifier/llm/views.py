"""The pages of language models: the installation's addresses, and a project's prompts and runs."""

from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from annotation.errors import InputError
from annotation.models import Member, Project, Role
from annotation.web.access import project_view
from annotation.web.failures import failure
from annotation.web.forms import checked, errors_into, id_in, number_in, submitted
from annotation.web.pagination import page_of
from classifier.llm import consents, endpoints, prompts, provenance, replies, runs
from classifier.llm.forms import (
    AddressForm,
    NewModelForm,
    PromptForm,
    ResumeForm,
    RunForm,
    StartForm,
    TrialForm,
)
from classifier.llm.stages import next_stage, stages_of
from classifier.llm.trial import try_call
from classifier.llm.tuning import Tuning
from classifier.models import Prompt, Run

RUNS_SHOWN, VERSIONS_SHOWN = 8, 30


@sensitive_post_parameters("key")
@login_required
def addresses(request: HttpRequest) -> HttpResponse:
    endpoints.check_may_set(request.user)
    try:
        known = endpoints.addresses()
    except InputError as error:
        return failure(request, 400, str(error))
    sent = submitted(request)
    if sent and "remove" in sent:
        endpoints.remove_address(id_in(sent, "remove"))
        messages.success(request, "The address and its key are gone.")
        return redirect("llm:addresses")
    is_trial = sent is not None and "model" in sent
    form, trial = (
        AddressForm(None if is_trial else sent),
        TrialForm(sent if is_trial else None, known),
    )
    if form.is_valid():
        with errors_into(form):
            address = endpoints.set_address(**form.cleaned_data)
            messages.success(
                request, f"Saved {address.url} with {'its' if address.key else 'no'} key."
            )
            return redirect("llm:addresses")
    context: dict[str, Any] = {"addresses": known, "form": form, "trial": trial}
    context["projects"] = Project.objects.filter(
        members__user=request.user.pk,
        members__role=Role.ADMIN,
        members__status=Member.Status.ACTIVE,
    ).order_by("name")
    if trial.is_valid():
        address = next(one for one in known if one.url == trial.cleaned_data["url"])
        context["result"] = try_call(address, trial.cleaned_data["model"])
    return render(request, "llm/addresses.html", context)


@project_view(Role.ADMIN)
def overview(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    form = NewModelForm(submitted(request), initial=asdict(prompts.Settings()))
    if form.is_valid():
        with errors_into(form):
            name = form.cleaned_data.pop("name")
            if prompts.versions_of(project, " ".join(name.split())).exists():
                raise InputError("A language model has this name already.", field="name")
            return _to(prompts.save_version(project, name, form.cleaned_data, by=member)[0])
    versions = project.prompts.defer("text", "schema").order_by("name", "number")
    context = {
        "form": form,
        "latest": {one.name: one for one in versions}.values(),
        "addresses": endpoints.addresses(),
        "none_set": endpoints.NONE_SET,
        "consents": project.llm_consents.select_related("author").order_by("id"),
    }
    return render(request, "llm/overview.html", context)


@project_view(Role.ADMIN)
def version(request: HttpRequest, member: Member, prompt_id: int) -> HttpResponse:
    project = member.project
    prompt, known = get_object_or_404(project.prompts, pk=prompt_id), endpoints.addresses()
    form = PromptForm(submitted(request), initial=asdict(prompts.Settings.of(prompt)))
    if form.is_valid():
        with errors_into(form):
            saved, is_new = prompts.save_version(project, prompt.name, form.cleaned_data, by=member)
            messages.success(
                request,
                f"Saved as {saved}." if is_new else f"Nothing is new: {saved} has these settings.",
            )
            return _to(saved)
    tuning = Tuning(project)
    latest = list(prompt.runs.order_by("-id")[:RUNS_SHOWN])
    states = [runs.state_of(run) for run in latest]
    url = _likeliest_url(project, known)
    stages = stages_of(prompt, url)
    versions = [
        (one, tuning.summary(one))
        for one in prompts.versions_of(project, prompt.name)[:VERSIONS_SHOWN]
    ]
    predictors = prompt.predictors.filter(ready=True, prediction_count__gt=0).defer("comparison")
    context = {
        "prompt": prompt,
        "form": form,
        "run_form": RunForm(None, known, initial={"repeats": 1, "url": url}) if known else None,
        "url": url,
        "none_set": endpoints.NONE_SET,
        "runs": list(zip(latest, states, strict=True)),
        "is_running": Run.State.RUNNING in states,
        "is_outdated": prompts.is_outdated(prompt),
        "failures": provenance.count_failures(prompt),
        "parts": tuning.parts,
        "on_sealed": provenance.scored_on_sealed(project),
        "stages": stages,
        "next": next_stage(stages),
        "is_tuned": any(scores for one, scores in versions if one == prompt),
        "predictors": predictors.filter(
            question__in=[one.id for one in project.codebook.with_labels]
        ).order_by("id"),
        "versions": versions,
        "others": project.prompts.exclude(name=prompt.name)
        .only("project", "name", "number")
        .order_by("-id"),
    }
    return render(request, "llm/version.html", context)


@project_view(Role.ADMIN)
def new_run(request: HttpRequest, member: Member, prompt_id: int) -> HttpResponse:
    """The estimate, and where the texts will go. The address names the items and the server."""
    project = member.project
    prompt = get_object_or_404(project.prompts, pk=prompt_id)
    address = endpoints.find_address(request.GET.get("url", ""))
    chosen = checked(RunForm(request.GET, [address]))
    del chosen["url"]
    expected, updating = runs.latest_estimate(prompt, runs.Plan(**chosen))
    form = StartForm(
        submitted(request), initial=asdict(runs.Plan(cap=expected and expected.suggested_cap))
    )
    if form.is_valid():
        with errors_into(form):
            if "agree" in request.POST:
                consents.agree(member, address.url)
            runs.start(member, prompt, runs.Plan(**chosen, **form.cleaned_data), url=address.url)
            return _to(prompt)
    context = {
        "prompt": prompt,
        "form": form,
        "plan": chosen,
        "part": Run.Part(chosen["part"]),
        "estimate": None if updating and not form.is_bound else expected,
        "replaces": replies.displaced_by(prompt),
        "sending": consents.describe_sending(address),
        "has_agreed": consents.has_agreed(project, address.url),
        "on_sealed": [one for one in provenance.scored_on_sealed(project) if one != prompt],
    }
    return render(request, "llm/new_run.html", context)


@project_view(Role.ADMIN)
@require_POST
def test_call(request: HttpRequest, member: Member, prompt_id: int) -> HttpResponse:
    prompt = get_object_or_404(member.project.prompts, pk=prompt_id)
    result = try_call(endpoints.find_address(request.POST.get("url", "")), prompt.model)
    (messages.success if result.works else messages.error)(request, result.message)
    return _to(prompt)


@project_view(Role.ADMIN)
@require_POST
def pause(request: HttpRequest, member: Member, run_id: int) -> HttpResponse:
    run = get_object_or_404(runs.runs_of(member.project), pk=run_id)
    runs.pause(member, run)
    return _to(run.prompt)


@project_view(Role.ADMIN)
def resume(request: HttpRequest, member: Member, run_id: int) -> HttpResponse:
    run = get_object_or_404(runs.runs_of(member.project), pk=run_id)
    address = endpoints.find_address(run.url)
    form = ResumeForm(submitted(request), initial={"cap": run.cap})
    if form.is_valid():
        with errors_into(form):
            if "agree" in request.POST:
                consents.agree(member, address.url)
            runs.resume(member, run, **form.cleaned_data)
            return _to(run.prompt)
    context = {
        "prompt": run.prompt,
        "run": run,
        "form": form,
        "sending": consents.describe_sending(address),
        "has_agreed": consents.has_agreed(member.project, address.url),
    }
    return render(request, "llm/resume.html", context)


@project_view(Role.ADMIN)
@require_POST
def withdraw(request: HttpRequest, member: Member, consent_id: int) -> HttpResponse:
    consents.withdraw(member, get_object_or_404(member.project.llm_consents, pk=consent_id))
    messages.success(request, "No more texts go to that address.")
    return redirect("llm:overview", member.project.slug)


@project_view(Role.ADMIN)
def errors(request: HttpRequest, member: Member, prompt_id: int) -> HttpResponse:
    prompt = get_object_or_404(member.project.prompts, pk=prompt_id)
    tuning = Tuning(member.project)
    ids = tuning.errors(prompt)
    context = {"count": len(ids), "scores": tuning.summary(prompt)}
    context |= _items_context(request, member, tuning, [prompt], ids)
    return render(request, "llm/errors.html", context)


@project_view(Role.ADMIN)
def compare(request: HttpRequest, member: Member, prompt_id: int) -> HttpResponse:
    prompt = get_object_or_404(member.project.prompts, pk=prompt_id)
    other = member.project.prompts.filter(pk=number_in(request.GET, "other")).first()
    if not other:
        raise InputError("Choose one of this project's versions to compare with.")
    tuning = Tuning(member.project)
    scores, ids = tuning.compare(prompt, other)
    context = {"other": other, "scores": scores}
    context |= _items_context(request, member, tuning, [prompt, other], ids)
    return render(request, "llm/compare.html", context)


def _items_context(
    request: HttpRequest, member: Member, tuning: Tuning, versions: list[Prompt], ids: list[int]
) -> dict[str, Any]:
    """Return a page of these items. Posting asks for those that the member may still be given."""
    # An item shows every question, so with many of them a page holds fewer items.
    page = page_of(request, ids, 100 // min(max(len(tuning.questions), 4), 20))
    rows = tuning.show(member, versions, page.rows, reveal=request.method == "POST")
    return {"prompt": versions[0], "page": page, "rows": rows, "hidden": len(page.rows) - len(rows)}


def _likeliest_url(project: Project, known: list[endpoints.Address]) -> str:
    """Return the address that the project's latest run used, or else the first."""
    urls = [one.url for one in known]
    used = runs.runs_of(project).filter(url__in=urls).order_by("-id").values_list("url", flat=True)
    return used.first() or next(iter(urls), "")


def _to(prompt: Prompt) -> HttpResponse:
    return redirect("llm:version", prompt.project.slug, prompt.pk)
