"""Archives and backups from before a migration go through it, and what is unknown is refused."""

import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from annotation.errors import InputError
from annotation.models import Project
from tests.factories import make_member, make_project, signed_in
from tests.study import exported, make_climate_study, make_study
from tests.transfer.archive.test_archives import edited, moved
from transfer.archive.backups import back_up, restore

LATER = ("9001_earlier", "9002_rename", "9003_move_rows", "9004_drop_column")


@pytest.fixture
def later_version(settings, db):
    settings.MIGRATION_MODULES = {"annotation": "tests.transfer.archive.later_migrations"}
    # Together they leave the tables as they are.
    recorder = MigrationRecorder(connection)
    for name in LATER:
        recorder.record_applied("annotation", name)
    yield
    recorder.migration_qs.filter(name__in=LATER).delete()


def heading(lines, table):
    return next(line for line in lines if isinstance(line, dict) and line.get("table") == table)


def rename(lines, table, column, new):
    columns = heading(lines, table)["columns"]
    columns[columns.index(column)] = new


@edited
def as_written_earlier(lines):
    """The dump as a version whose last migration was 9001_earlier would have written it."""
    about = lines[0]
    about["migrations"] = [key for key in about["migrations"] if key[1] not in LATER[1:]]
    rename(lines, "annotation.item", "text", "wording")
    heading(lines, "annotation.auditentry")["table"] = "annotation.logline"
    ids = about.get("ids") or about["last_ids"]
    ids["annotation.logline"] = ids.pop("annotation.auditentry")
    members = heading(lines, "annotation.member")
    members["columns"].append("documents_read")
    for row in lines[lines.index(members) + 1]:
        row.append(["Minutes"] if row[members["columns"].index("name")] == "kim" else None)


def contents(slug):
    project = Project.objects.get(slug=slug)
    return [exported(project, what) for what in ("answers", "history", "gold", "predictions")]


def assert_migrated(slug):
    project = Project.objects.get(slug=slug)
    assert project.documents.get(name="Minutes").assignees.get().name == "kim"
    assert project.audit_entries.filter(detail="Created the project").exists()


def test_an_old_archive_goes_through_the_migrations(later_version):
    study = make_study()
    file = SimpleUploadedFile("old.intercoder", as_written_earlier(exported(study, "archive")))
    boss = make_member(study, "boss", "admin")
    boss.user.is_superuser = True
    boss.user.save()
    assert signed_in(boss).post("/archives/", {"slug": "moved", "file": file}).status_code == 302

    assert contents("moved") == contents("study")
    assert_migrated("moved")
    assert not study.documents.filter(name="Minutes").exists()
    assert Project.objects.get(slug="moved").members.exclude(user=None).get().name == "boss"


@pytest.mark.django_db(transaction=True)
def test_an_old_backup_goes_through_the_migrations(later_version, tmp_path):
    make_climate_study("study")
    before = contents("study")
    back_up(path := tmp_path / "backup")
    restore(io.BytesIO(as_written_earlier(path.read_bytes())), name="backup", replace=True)
    assert contents("study") == before
    assert_migrated("study")


def drop_last_column(lines):
    items = heading(lines, "annotation.item")
    items["columns"].pop()
    for row in lines[lines.index(items) + 1]:
        row.pop()


UNKNOWN = {
    "has the column annotation.item.body": lambda lines: rename(
        lines, "annotation.item", "text", "body"
    ),
    "has the table annotation.thing": lambda lines: heading(lines, "annotation.item").update(
        table="annotation.thing"
    ),
    "lacks the column annotation.item.": drop_last_column,
    "has the migration annotation.9999_x": lambda lines: lines[0]["migrations"].append(
        ["annotation", "9999_x"]
    ),
}


@pytest.mark.django_db
@pytest.mark.parametrize("message", UNKNOWN)
def test_an_archive_with_anything_unknown_is_refused(message):
    with pytest.raises(InputError, match=message):
        moved(make_project(), change=edited(UNKNOWN[message]))
    assert Project.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_so_are_an_old_archive_and_a_backup(later_version, tmp_path):
    message = "has the column annotation.item.body"

    def change(data):
        return edited(lambda lines: rename(lines, "annotation.item", "wording", "body"))(
            as_written_earlier(data)
        )

    make_member(study := make_project(), "kim")
    with pytest.raises(InputError, match=message):
        moved(study, change=change)
    back_up(path := tmp_path / "backup")
    with pytest.raises(InputError, match=message):
        restore(io.BytesIO(change(path.read_bytes())), name="backup", replace=True)
    assert Project.objects.get().items.count() == 10
