"""A thorough model's files, in a table that backups and archives leave behind."""

from collections.abc import Iterator, MutableMapping

from django.db.models import F, Q, QuerySet

from annotation.db import disk
from annotation.db.locks import locked
from annotation.db.purge import purge
from annotation.errors import ConflictError
from annotation.models import Project
from classifier.models import FineTuning, NetworkPiece, Predictor

PIECE_BYTES = 2**21


class StoppedError(ConflictError):
    """The training was cancelled, or texts that it had read were deleted."""

    def __init__(self) -> None:
        super().__init__("The thorough model's training was stopped.")


def update_open(tuning_id: int, **values: object) -> None:
    """Change a training's row, or raise `StoppedError` if it is not to go on."""
    if not FineTuning.objects.filter(pk=tuning_id, state=FineTuning.State.OPEN).update(**values):
        raise StoppedError


class StoredFiles(MutableMapping[str, bytes]):
    def __init__(self, project: Project, tuning_id: int) -> None:
        self._project, self._id = project, tuning_id
        self._pieces = NetworkPiece.objects.filter(tuning=tuning_id)

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._pieces.filter(position=0).values_list("name", flat=True)))

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __contains__(self, name: object) -> bool:
        return self._pieces.filter(name=name, position=0).exists()

    def __getitem__(self, name: str) -> bytes:
        pieces = self._pieces.filter(name=name).order_by("position")
        found = list(pieces.values_list("position", "data"))
        if not found or found[0][0] != 0:
            raise KeyError(name)
        return b"".join(data for _, data in found)

    def __setitem__(self, name: str, data: bytes) -> None:
        del self[name]
        # The first piece is written last, so that a kill leaves no file that seems whole.
        for position, start in reversed(list(enumerate(range(0, len(data), PIECE_BYTES)))):
            with locked(self._project):
                # Only a whole file shows that this attempt has got somewhere.
                update_open(self._id, attempts=F("attempts") if position else 0)
                NetworkPiece.objects.create(
                    tuning_id=self._id,
                    name=name,
                    position=position,
                    data=data[start : start + PIECE_BYTES],
                )

    def __delitem__(self, name: str) -> None:
        _erase(self._pieces.filter(name=name))

    def erase_unfinished(self) -> None:
        """Delete the pieces of files whose writing or deleting was killed."""
        _erase(self._pieces.exclude(name__in=list(self)))


def files_of(version: Predictor) -> StoredFiles | None:
    """Return a thorough version's files, or None if it came from a backup or an archive."""
    tuning_id = FineTuning.objects.filter(version=version).values_list("id", flat=True).first()
    return StoredFiles(version.project, tuning_id) if tuning_id else None


def erase_unused(project: Project) -> None:
    """Delete the files of trainings that were stopped, and of versions that were dropped."""
    needed = Q(state=FineTuning.State.OPEN) | Q(version__stored=True)
    unused = NetworkPiece.objects.filter(tuning__in=project.fine_tunings.exclude(needed))
    if unused.exists():
        _erase(unused)
        # SQLite's file would keep its size.
        disk.empty_log_soon()


def _erase(pieces: QuerySet[NetworkPiece]) -> None:
    purge(pieces.order_by("position"), size=4)
