from annotation import label_sets
from annotation.formats import ReadOptions
from annotation.models import Assignment, Document, Member, Revision
from tests.annotation.formats.files import csv
from transfer.loading.loads import load_files


def load(project, *files, replace=False, **options):
    sources = [csv(file) if isinstance(file, str) else file for file in files]
    return load_files(project, sources, ReadOptions(**options), replace=replace)


def gold(project):
    sets = label_sets.answers(project)
    items = project.items.exclude(gold=None)
    return {item.key: project.codebook.question().format(sets[item.gold_id]) for item in items}


def everything(project):
    """All that a load can change, to compare before and after."""
    project.refresh_from_db()
    tables = [
        project.stored_items,
        Assignment.objects,
        Revision.objects,
        Document.objects,
    ]
    members = list(Member.objects.order_by("id").values_list("name", "answered"))
    return project.item_count, members, [list(t.order_by("id").values()) for t in tables]
