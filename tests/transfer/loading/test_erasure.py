"""What is deleted or pseudonymised is gone from the database's files, and from archives."""

import gzip
import random
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from annotation.db import disk, sql
from annotation.db.installation import only_server
from annotation.db.purge import purge
from annotation.errors import ConflictError
from annotation.formats import Source
from annotation.jobs.runner import catch_up, run
from annotation.models import Answer, Item, Job
from annotation.team.members import pseudonymise
from tests.classifier.corpus import TOPICS, topic_project
from tests.factories import answer, api_client, make_member, make_project
from tests.study import exported, records
from tests.transfer.loading.helpers import load

pytestmark = pytest.mark.django_db(transaction=True)
API = "/api/v1/projects/study/"
only_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="Only its files are ours.")


def places_with(word, project=None):
    """The files and the archive in which a word occurs, in any case."""
    contents = {}
    if connection.vendor == "sqlite":
        path = Path(connection.settings_dict["NAME"])
        contents = {file.name: file.read_bytes() for file in path.parent.glob(f"{path.name}*")}
    if project:
        contents["archive"] = gzip.decompress(exported(project, "archive"))
    return {name: count for name, data in contents.items() if (count := data.lower().count(word))}


def upload(client, name, content, **options):
    file = SimpleUploadedFile(name, content.encode())
    return client.post(f"{API}loads/", {"files": [file], **options}, "multipart").json()


def secrets_table(count):
    """Of many lengths and in no order, so that SQLite moves them from page to page."""
    draw = random.Random(1)
    rows = (
        f"s{key},{'Zebra ' * draw.randint(1, 30)}{key},zebra file {key % 7},zebra,{TOPICS[key % 3]}"
        for key in draw.sample(range(count), count)
    )
    return "\n".join(["item,text,document,source,gold", *rows])


def test_nothing_of_an_undone_load_is_left():
    project = topic_project(items=45, gold=45)
    admin = api_client(make_member(project, "kim", "admin"))
    before = admin.post(f"{API}releases/", {"name": "Before"}).json()
    loaded = upload(admin, "mistake.csv", secrets_table(300))
    catch_up(project.jobs.filter(kind="load"))
    load(project, "item,text,gold\nlast,The last goal.,Sport")
    during = admin.post(f"{API}releases/", {"name": "During"}).json()
    admin.get(f"{API}releases/{before['id']}/to/{during['id']}/")
    catch_up()
    assert project.predictors.filter(stored=True).exists()
    assert "archive" in places_with(b"zebra", project)

    assert admin.delete(f"{API}loads/{loaded['id']}/").status_code == 204
    catch_up(Job.objects.filter(kind="empty_log"))
    assert places_with(b"zebra", project) == {}
    for model in project.predictors.all():
        assert not model.weights.exists(), "Weights are packed, so no search would find the texts."
    release = admin.get(f"{API}releases/").json()["results"][0]
    assert release["count"] == 46 and "lost 300 items" in release["note"]
    assert records(exported(project, "gold", release="During"))[-1]["item"] == "last"
    compared = admin.get(f"{API}releases/{before['id']}/to/{during['id']}/").json()["counts"]
    assert (compared["added"], compared["same"]) == (1, 45)


def test_a_target_goes_with_its_load_and_its_gold_still_counts_as_seen():
    project = make_project(items=0)
    kim = make_member(project, "kim", "admin")
    admin = api_client(kim)
    loaded = upload(admin, "a.csv", "item,text,target,gold\n1,Some words.,Zebra Ltd,Wealth")
    catch_up(project.jobs.filter(kind="load"))
    assert admin.delete(f"{API}loads/{loaded['id']}/").status_code == 204
    catch_up(Job.objects.filter(kind="empty_log"))
    assert places_with(b"zebra", project) == {}
    load(project, "item,text,target\n2,Some words.,Zebra Ltd")
    answer(kim, Item.objects.get(), "Wealth")
    assert Answer.objects.get().measured_id is None


def test_nothing_of_a_deleted_project_is_left():
    make_project("other")
    project = make_project(codebook=topic_project(slug="topics", items=3).codebook, items=0)
    admin = api_client(make_member(project, "kim", "admin"))
    upload(admin, "zebra.csv", secrets_table(1_500))
    catch_up(project.jobs.filter(kind="load"))
    upload(admin, "draft.csv", secrets_table(5), preview=True)
    admin.post(f"{API}releases/", {"name": "Zebra"})
    assert admin.delete(f"{API}?name=study").status_code == 204
    catch_up(Job.objects.filter(project=None))
    assert places_with(b"zebra") == {}


@only_sqlite
def test_stray_copies_go_too_once_nobody_is_reading():
    make_project(items=["A zebra."])
    with sql.pragmas(secure_delete=0):
        purge(Item.objects.all())
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM annotation_item").fetchall()
        disk.empty_log_soon()
        job = Job.objects.get(kind="empty_log")
        run(job.pk)
        job.refresh_from_db()
        assert job.is_behind and not job.failures and places_with(b"zebra")
    catch_up(Job.objects.filter(kind="empty_log"))
    assert places_with(b"zebra") == {}


def undo_leaving_stray_copies(monkeypatch):
    """Undo a load by the command, in a file that counts as large."""
    monkeypatch.setattr(disk, "MAX_REWRITTEN_BYTES", 0)
    load(make_project(), "item,text\n" + "".join(f"z{n},A zebra {n}.\n" for n in range(200)))
    with sql.pragmas(secure_delete=0):
        call_command("undo_load", "study")


@only_sqlite
def test_without_a_server_the_command_rewrites_a_file_of_any_size(monkeypatch):
    undo_leaving_stray_copies(monkeypatch)
    assert places_with(b"zebra") == {}
    assert not Job.objects.get(kind="empty_log").is_behind


@only_sqlite
def test_a_server_rewrites_a_large_file_once_nobody_is_at_work(monkeypatch):
    with only_server():
        undo_leaving_stray_copies(monkeypatch)
    catch_up(Job.objects.filter(kind="empty_log"))
    job = Job.objects.get(kind="rewrite")
    run(job.pk)
    job.refresh_from_db()
    assert job.is_behind and not job.failures and places_with(b"zebra")
    earlier = timezone.now() - disk.QUIET - timedelta(seconds=1)
    Job.objects.update(finished_at=earlier, not_before=earlier)
    run(job.pk)
    job.refresh_from_db()
    assert not job.is_behind and places_with(b"zebra") == {}


@only_sqlite
@pytest.mark.only_on_sqlite
def test_serve_rewrites_the_file_as_it_starts_if_that_is_due(installation):
    path = installation.home / "intercoder.sqlite3"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            "PRAGMA secure_delete = OFF; CREATE TABLE old AS SELECT 'zebra'; DROP TABLE old; "
            "INSERT INTO annotation_job (name, kind, arguments, wanted, not_before) "
            "VALUES ('rewrite:None:', 'rewrite', '{}', 1, '2999-01-01')"
        )
    assert b"zebra" in path.read_bytes()
    installation.serve()
    assert b"zebra" not in path.read_bytes()


def test_nobody_is_pseudonymised_under_a_load_that_would_bring_the_name_back():
    project = make_project()
    kim, person = make_member(project, "kim", "admin"), make_member(project, "zoltan")
    upload(api_client(kim), "more.csv", "item,annotator,label\n5,zoltan,Power")
    with pytest.raises(ConflictError, match=r"more\.csv is being"):
        pseudonymise(person, by=kim)
    catch_up(project.jobs.filter(kind="load"))
    pseudonymise(project.members.get(name="zoltan"), by=kim)
    catch_up(Job.objects.filter(kind="empty_log"))
    assert places_with(b"zoltan", project) == {}


def test_a_pseudonym_replaces_the_name_in_files_names_too():
    project = make_project()
    kim = make_member(project, "kim", "admin")
    project.members.create(name="Zoltan Smith")
    names = {
        "zoltan_quéré-1.csv": "{}-1.csv",
        "codedByQue\u0301re\u0301.csv": "codedBy{}.csv",
        "Zoltan Smith.csv": "Zoltan Smith.csv",
    }
    for number, name in enumerate(names, 1):
        table = f"item,label by Zoltan Quéré\n{number},Wealth\n"
        load(project, Source(name, table.encode()))
    upload(api_client(kim), "more.csv", "item,annotator,label\n5,Zoltan Quéré,Power", preview=True)
    catch_up(project.jobs.filter(kind="report"))

    person = project.members.get(name="Zoltan Quéré")
    pseudonymise(person, by=kim)
    catch_up(Job.objects.filter(kind="empty_log"))
    for spelling in ("quéré", "que\u0301re\u0301", "qu\\u00e9r", "que\\u0301r"):
        assert places_with(spelling.encode(), project) == {}
    expected = [name.format(person.name) for name in names.values()]
    assert [one.name for one in project.uploads.order_by("id")] == expected
    log = project.audit_entries.filter(topic="data").order_by("id")
    assert [entry.detail.partition(": ")[0] for entry in log] == [*expected, "more.csv"]
