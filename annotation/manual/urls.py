"""The manual's pages. They keep the names of their files, so that their own links work."""

from django.contrib.auth.decorators import login_required
from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.urls import URLPattern, path
from django.views.decorators.http import require_safe

from annotation.manual.pages import FIRST_PAGE, list_files, list_titles, render_page


@require_safe
@login_required
def page(request: HttpRequest, file: str = FIRST_PAGE) -> HttpResponseBase:
    if file not in list_files():
        raise Http404("The manual has no such page.")
    if file not in list_titles():
        return FileResponse(list_files()[file].open("rb"))
    context = {"name": file, "page": render_page(file), "titles": list_titles().items()}
    return render(request, "manual/page.html", context)


app_name = "manual"
pages = [path("help/", page, name="first"), path("help/<path:file>", page, name="page")]
api: list[URLPattern] = []
