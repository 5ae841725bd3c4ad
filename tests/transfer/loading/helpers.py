from annotation.codebook.values import from_key, to_cell
from annotation.formats import ReadOptions
from annotation.models import Answer, Assignment, Document, Member, Revision
from tests.annotation.formats.files import csv
from transfer.loading.loads import load_files

_GOLD = ("item", "question", "state", "value", "doubted", "severity", "decided_at")


def load(project, *files, replace=False, **options):
    sources = [csv(file) if isinstance(file, str) else file for file in files]
    return load_files(project, sources, ReadOptions(**options), replace=replace)


def gold(project, question=None):
    asked = project.codebook.question(question)
    found = project.golds.filter(question=asked.id, value__isnull=False)
    keys = found.order_by("item").values_list("item__key", "value__key")
    return {item: to_cell(asked, from_key(asked, key)) for item, key in keys}


def everything(project):
    """All that a load can change, to compare before and after."""
    project.refresh_from_db()
    tables = [
        project.stored_items,
        Assignment.objects,
        Answer.objects,
        Revision.objects,
        Document.objects,
    ]
    members = list(Member.objects.order_by("id").values_list("name", "answered"))
    golds = list(project.golds.order_by("item", "question").values(*_GOLD))
    return project.item_count, members, golds, [list(t.order_by("id").values()) for t in tables]
