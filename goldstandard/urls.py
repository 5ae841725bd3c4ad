from django.urls import path

from goldstandard.bulk import api as bulk_api
from goldstandard.bulk import views as bulk_views
from goldstandard.decisions import api as decision_api
from goldstandard.decisions import views as decision_views
from goldstandard.feedback import api as feedback_api
from goldstandard.feedback import views as feedback_views
from goldstandard.flags import api as flag_api
from goldstandard.flags import views as flag_views
from goldstandard.queues import api as queue_api
from goldstandard.queues import views as queue_views
from goldstandard.releases import api as release_api
from goldstandard.releases import views as release_views

app_name = "gold"

pages = [
    path(f"projects/<slug:slug>/{route}", view, name=name)
    for route, view, name in (
        ("feedback/", feedback_views.differences, "feedback"),
        ("gold/", queue_views.queue, "queue"),
        ("gold/items/<int:item_id>/", queue_views.item, "item"),
        ("gold/flags/", flag_views.flag_list, "flags"),
        ("gold/decisions/", decision_views.log, "log"),
        ("gold/bulk/", bulk_views.batches, "bulk"),
        ("gold/bulk/<int:batch_id>/", bulk_views.batch, "batch"),
        ("gold/releases/", release_views.releases, "releases"),
        ("gold/releases/compare/", release_views.compare, "compare"),
    )
]

api = [
    path(f"projects/<slug:slug>/{route}", view.as_view(), name=name)
    for route, view, name in (
        ("disputes/", queue_api.Disputes, "disputes"),
        ("queue/", queue_api.NextCases, "queue"),
        ("suspects/", queue_api.Suspects, "suspects"),
        ("suspects/dismiss/", queue_api.DismissSuspects, "dismiss"),
        ("gold/", queue_api.Gold, "gold"),
        ("gold/<int:item_id>/", queue_api.ItemCase, "item"),
        ("flags/", flag_api.Flags, "flags"),
        ("flags/<int:flag_id>/clear/", flag_api.ClearFlag, "clear_flag"),
        ("decisions/", decision_api.Decisions, "decisions"),
        ("decisions/<int:decision_id>/undo/", decision_api.UndoDecision, "undo"),
        ("batches/", bulk_api.Batches, "batches"),
        ("batches/<int:batch_id>/", bulk_api.OneBatch, "batch"),
        ("batches/<int:batch_id>/proposals/", bulk_api.Proposals, "proposals"),
        ("batches/<int:batch_id>/accept/", bulk_api.AcceptBatch, "accept_batch"),
        ("batches/<int:batch_id>/undo/", bulk_api.UndoBatch, "undo_batch"),
        ("feedback/", feedback_api.Feedback, "feedback"),
        ("feedback/objections/", feedback_api.Objections, "objections"),
        ("releases/", release_api.Releases, "releases"),
        ("releases/<int:old_id>/to/<int:new_id>/", release_api.Compare, "compare"),
        ("releases/<int:old_id>/to/<int:new_id>/changes/", release_api.Changes, "changes"),
    )
]
