"""What a curator may load: a model's predictions for the project's items, and nothing else."""

from django.db.models import QuerySet

from annotation.errors import InputError
from annotation.models import Member
from transfer.loading.load_files import Reading
from transfer.loading.models import Upload
from transfer.loading.plan import Plan


def uploads_of(member: Member) -> QuerySet[Upload]:
    """Select the loads that the member may see and undo: an admin all, and a curator their own."""
    uploads = member.project.uploads
    return uploads.all() if member.is_admin else uploads.filter(author=member)


def check_only_predictions(reading: Reading) -> None:
    for rows in (rows for table in reading.tables for rows in table):
        if rows.kind != "predictions":
            raise InputError(
                f"{rows.name} holds {rows.kind}, which only an admin can load. A curator can load "
                'predictions: a table with the columns "item", "model" and "label".'
            )


def keep_items_as_they_are(plan: Plan, notices: list[str]) -> None:
    """Refuse a plan that adds items, and drop what it would change in their metadata."""
    if plan.items:
        raise InputError(
            f'The project has no item "{plan.items[0].key[:60]}", and only an admin can add items.'
        )
    if plan.metadata:
        plan.metadata.clear()
        notices.append("Other columns are left out, since only an admin can change metadata.")
