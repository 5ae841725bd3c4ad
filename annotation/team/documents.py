"""Keeping chosen documents for chosen people."""

from collections.abc import Collection

from django.db.models import QuerySet

from annotation import audit
from annotation.answers.gold import rewind_everyone
from annotation.db import sql
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.items.search import containing
from annotation.models import Document, Member, Project
from annotation.words import counted
from annotation.work.holds import release

Assignee = Document.assignees.through


def documents_named(project: Project, query: str) -> QuerySet[Document]:
    return project.documents.filter(containing(query.replace("\0", "").strip(), "name"))


def assign(
    project: Project, *, document_ids: Collection[int], member_ids: Collection[int], by: Member
) -> None:
    """Keep these documents for these members, or with no members open them to everyone."""
    present = project.members.exclude(status=Member.Status.REMOVED).values_list("id", flat=True)
    if strangers := {*member_ids} - {*present}:
        raise InputError(f"The team has no member {min(strangers)}.", field="members")
    if not document_ids:
        raise InputError("Choose at least one document.", field="documents")
    if unknown := {*document_ids} - {*project.documents.values_list("id", flat=True)}:
        raise InputError(f"The project has no document {min(unknown)}.", field="documents")
    for batch in sql.batches({*document_ids}, 1_000):
        with locked(project):
            Assignee.objects.filter(document__in=batch).delete()
            Assignee.objects.bulk_create(
                Assignee(document_id=document, member_id=member)
                for document in batch
                for member in {*member_ids}
            )
            if member_ids:
                others = list({*present} - {*member_ids})
                release(project, item__document__in=batch, member_id__in=others)
            rewind_everyone(project)
    whom = f"{len({*member_ids})} of the team" if member_ids else "everyone"
    audit.record(
        project, "members", f"Gave {counted(len(document_ids), 'document')} to {whom}", by=by
    )
