from dataclasses import asdict

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.errors import InputError
from annotation.formats import ReadOptions, limits, reader
from annotation.formats.options import choice_titles
from annotation.models import Member, Role
from annotation.web.access import project_view
from annotation.web.forms import errors_into, submitted
from annotation.web.pagination import page_of
from transfer.loading import uploads
from transfer.loading.curator_loads import uploads_of
from transfer.loading.forms import CorrectionForm, PasteForm, worded
from transfer.loading.models import Upload
from transfer.loading.summaries import outcome, stored


@project_view(Role.CURATOR)
def upload_page(request: HttpRequest, member: Member) -> HttpResponse:
    form = PasteForm(submitted(request))
    if form.is_valid():
        with errors_into(form):
            upload = uploads.receive(member, form.files_with(request.FILES.getlist("files")))
            return redirect("loads:detail", member.project.slug, upload.pk)
    earlier = uploads_of(member).select_related("author").defer("preview").order_by("-id")
    page = page_of(request, earlier)
    context = {
        "form": form,
        "page": page,
        "uploads": [(one, stored(one.summary) if one.summary else "") for one in page.rows],
        "accept": ",".join(reader.SUFFIXES),
        "max_bytes": limits.MAX_FILE_BYTES,
        "max_megabytes": limits.MAX_FILE_BYTES // limits.MEGABYTE,
    }
    return render(request, "loads/upload.html", context)


@project_view(Role.CURATOR)
def detail(request: HttpRequest, member: Member, id: int) -> HttpResponse:
    upload = get_object_or_404(uploads_of(member), pk=id)
    form = CorrectionForm(upload, submitted(request))
    if form.is_valid():
        with errors_into(form):
            _correct_or_start(request, upload, form)
            return redirect("loads:detail", member.project.slug, id)
    page = page_of(request, upload.documents.defer("sentences").order_by("name"), 50)
    summary, problem = upload.summary, upload.problem
    context = {
        "upload": upload,
        "form": form,
        "job": uploads.job_of(upload),
        "summary": summary,
        "stored": summary and stored(summary),
        "outcome": summary and worded(outcome(summary)),
        "notices": summary and list(map(worded, summary["notices"])),
        "problem": problem and worded(problem["message"]),
        "choices": problem and choice_titles(problem["field"], problem["choices"]),
        "rows": problem.get("rows"),
        "page": page,
        "documents": page.rows,
    }
    return render(request, "loads/detail.html", context)


def _correct_or_start(request: HttpRequest, upload: Upload, form: CorrectionForm) -> None:
    options, replacing = form.read_options(), form.cleaned_data["replace"]
    if upload.problem and (choice := request.POST.get("choice")) in upload.problem["choices"]:
        options = ReadOptions.from_arguments(asdict(options) | {upload.problem["field"]: choice})
    # What has been changed is previewed before it is loaded.
    if "start" in request.POST and not form.has_changed():
        uploads.start(upload)
    else:
        uploads.correct(upload, options, replace=replacing)


@require_POST
@project_view(Role.CURATOR)
def remove(request: HttpRequest, member: Member, id: int) -> HttpResponse:
    upload = get_object_or_404(uploads_of(member), pk=id)
    try:
        uploads.remove(upload, by=member)
    except InputError as error:
        messages.error(request, str(error))
    if upload.pk is None:
        return redirect("loads:upload", member.project.slug)
    return redirect("loads:detail", member.project.slug, id)


@project_view(Role.CURATOR)
def sentences(request: HttpRequest, member: Member, id: int, document_id: int) -> HttpResponse:
    upload = get_object_or_404(uploads_of(member), pk=id)
    document = get_object_or_404(upload.documents, pk=document_id)
    return render(request, "loads/sentences.html", {"upload": upload, "document": document})
