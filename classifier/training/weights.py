"""Trained models and embeddings, in the database: web and workers share no disk. Workers only."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from django.conf import settings

from annotation.db import sql
from annotation.models import Project
from classifier.learn import embeddings, storage, thorough
from classifier.learn.model import Model
from classifier.models import Predictor, WeightsPiece
from classifier.production.language import embedding_of
from classifier.thorough.stored_files import PIECE_BYTES, files_of
from classifier.training.model_erasure import DeletionWatch, ItemsDeletedError


class StoredVectors:
    def __init__(self, project: Project) -> None:
        self.project_id = project.pk
        self._watch = DeletionWatch(project)

    def get_many(self, keys: Sequence[str]) -> Mapping[str, bytes]:
        if not keys:
            return {}
        found = sql.rows(
            'SELECT "key", data FROM classifier_vector '
            f'WHERE project_id = %s AND "key" IN ({sql.marks(keys)})',
            [self.project_id, *keys],
        )
        return {key: bytes(data) for key, data in found}

    def set_many(self, entries: Mapping[str, bytes]) -> None:
        with suppress(ItemsDeletedError), self._watch.locked():
            sql.execute_many(
                'INSERT INTO classifier_vector (project_id, "key", data) VALUES (%s, %s, %s) '
                "ON CONFLICT DO NOTHING",
                [(self.project_id, *entry) for entry in entries.items()],
            )


def load_embedder(
    project: Project | None, version: Predictor | None = None
) -> embeddings.Embedder | None:
    """Return an embedder that embeds each text once. Call it before reading the texts.

    With a project its vectors are stored, and without one they last as long as it does. It is
    the one that this version was trained with, or else the one for the project's language.
    """
    cache = StoredVectors(project) if project else embeddings.VectorsInMemory()
    default = version.embedding if version else embedding_of(project)
    return embeddings.load(settings.HOME / "embeddings", cache=cache, default=default)


def save_model(version: Predictor, model: Model, watch: DeletionWatch) -> None:
    data = storage.to_bytes(model)
    for position, start in enumerate(range(0, len(data), PIECE_BYTES)):
        with watch.locked():
            WeightsPiece.objects.create(
                predictor=version, position=position, data=data[start : start + PIECE_BYTES]
            )


def load_model(version: Predictor) -> Model:
    pieces = version.weights.order_by("position").values_list("data", flat=True)
    data = b"".join(pieces)
    # Its pieces are erased only after this has changed.
    if not Predictor.objects.filter(pk=version.pk, stored=True).exists():
        raise ItemsDeletedError(f"{version.name} is no longer kept: try again.")
    model = storage.from_bytes(data)
    # Without its networks, a thorough model fits no embedder, and a quick one takes its place.
    if version.is_thorough and thorough.is_installed() and (files := files_of(version)):
        from classifier.learn.thorough.evidence import Networks

        return replace(model, evidence=Networks(files))
    return model
