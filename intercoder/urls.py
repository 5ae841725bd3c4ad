"""Each area's `urls` module names its `pages`, and its `api` calls below /api/v1/."""

from importlib import import_module

from django.urls import include, path

AREAS = [
    import_module(f"{name}.urls")
    for name in (
        "annotation.work",
        "annotation.accounts",
        "annotation.projects",
        "annotation.team",
        "annotation.crowd",
        "annotation.editor",
        "annotation.rounds",
        "annotation.items",
        "annotation.passages",
        "annotation.jobs",
        "annotation.manual",
        "annotation.web",
        "goldstandard",
        "classifier",
        "classifier.llm",
        "classifier.acceptance",
        "classifier.production",
        "reliability",
        "reliability.trust",
        "reliability.rounds",
        "transfer.loading",
        "transfer.exporting",
    )
]

api = [path("", include((area.api, area.app_name))) for area in AREAS]
urlpatterns = [
    path("api/v1/", include((api, "api"))),
    *(path("", include((area.pages, area.app_name))) for area in AREAS),
    path("accounts/", include("annotation.accounts.sign_in")),
]

handler400 = "annotation.web.failures.bad_request"
handler403 = "annotation.web.failures.forbidden"
handler404 = "annotation.web.failures.not_found"
handler500 = "annotation.web.failures.server_error"
