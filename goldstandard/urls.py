from django.urls import path

from goldstandard.api import batches, curating, feedback, releases
from goldstandard.views import bulk as bulk_pages
from goldstandard.views import curating as curating_pages
from goldstandard.views import feedback as feedback_pages
from goldstandard.views import releases as release_pages

app_name = "gold"

pages = [
    path(f"projects/<slug:slug>/{route}", view, name=name)
    for route, view, name in (
        ("feedback/", feedback_pages.differences, "feedback"),
        ("gold/", curating_pages.queue, "queue"),
        ("gold/items/<int:item_id>/", curating_pages.item, "item"),
        ("gold/decisions/", curating_pages.log, "log"),
        ("gold/bulk/", bulk_pages.batches, "bulk"),
        ("gold/bulk/<int:batch_id>/", bulk_pages.batch, "batch"),
        ("gold/releases/", release_pages.releases, "releases"),
        ("gold/releases/compare/", release_pages.compare, "compare"),
    )
]

api = [
    path(f"projects/<slug:slug>/{route}", view.as_view(), name=name)
    for route, view, name in (
        ("disputes/", curating.Disputes, "disputes"),
        ("queue/", curating.NextCases, "queue"),
        ("suspects/", curating.Suspects, "suspects"),
        ("suspects/dismiss/", curating.DismissSuspects, "dismiss"),
        ("gold/", curating.Gold, "gold"),
        ("gold/<int:item_id>/", curating.ItemCase, "item"),
        ("decisions/", curating.Decisions, "decisions"),
        ("decisions/<int:decision_id>/undo/", curating.UndoDecision, "undo"),
        ("batches/", batches.Batches, "batches"),
        ("batches/<int:batch_id>/", batches.OneBatch, "batch"),
        ("batches/<int:batch_id>/proposals/", batches.Proposals, "proposals"),
        ("batches/<int:batch_id>/accept/", batches.AcceptBatch, "accept_batch"),
        ("batches/<int:batch_id>/undo/", batches.UndoBatch, "undo_batch"),
        ("feedback/", feedback.Feedback, "feedback"),
        ("feedback/objections/", feedback.Objections, "objections"),
        ("releases/", releases.Releases, "releases"),
        ("releases/<int:old_id>/to/<int:new_id>/", releases.Compare, "compare"),
        ("releases/<int:old_id>/to/<int:new_id>/changes/", releases.Changes, "changes"),
    )
]
