"""Ids of real rows for the parameters in a path."""

import re

from django.apps import apps

# Made-up ids would all get 404. The word before an id in a path says where to find a real one.
MODELS = {
    "batches": "goldstandard.Batch",
    "crowds": "annotation.Crowd",
    "decisions": "goldstandard.Decision",
    "documents": "annotation.Document",
    "flags": "annotation.Assignment",
    "gold": "annotation.Item",
    "items": "annotation.Item",
    "jobs": "annotation.Job",
    "loads": "transfer.Upload",
    "members": "annotation.Member",
    "models": "classifier.Predictor",
    "releases": "goldstandard.Release",
    "results": "annotation.Member",
    "tasks": "classifier.Task",
    "to": "goldstandard.Release",
}


def real_parameters(path):
    found = {"slug": "study"} if "{slug}" in path else {}
    for word, name in re.findall(r"(\w+)/\{(\w+)\}", path):
        if word in MODELS:
            found[name] = (
                apps.get_model(MODELS[word])
                .objects.order_by("pk")
                .values_list("pk", flat=True)
                .first()
                or 1
            )
        elif name == "number":
            found[name] = 1
    return found
