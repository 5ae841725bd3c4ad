from django.urls import path

from reliability.agreement import views as agreement_views
from reliability.agreement.api import FileReport
from reliability.dashboard import api as calls
from reliability.dashboard import views
from reliability.report.sections import PAGES

app_name = "reliability"

pages = [
    path("agreement/", agreement_views.file_page, name="file"),
    path("projects/<slug:slug>/reliability/", views.dashboard, name="dashboard"),
    *(
        path(
            f"projects/<slug:slug>/reliability/{page.key}/",
            views.dashboard,
            {"page": page},
            name=page.key,
        )
        for page in PAGES
    ),
    path(
        "projects/<slug:slug>/reliability/<slug:name>.<slug:suffix>",
        views.download,
        name="download",
    ),
]

api = [
    path("agreement/", FileReport.as_view(), name="file"),
    path("projects/<slug:slug>/report/", calls.ProjectReport.as_view(), name="report"),
    path(
        "projects/<slug:slug>/report/<slug:name>.<slug:suffix>",
        calls.ProjectReportFile.as_view(),
        name="download",
    ),
]
