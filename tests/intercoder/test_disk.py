"""A disk that is nearly full, and a database file that is damaged."""

import shutil
from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from annotation.errors import InputError
from annotation.jobs.runner import catch_up
from annotation.models import Project
from tests.factories import answer, api_client, make_member, make_project
from tests.transfer.archive.test_archives import moved
from tests.transfer.loading.helpers import everything, load

pytestmark = pytest.mark.only_on_sqlite

ROWS = "item,text\n" + "".join(f"n{n},{'Some words. ' * 40}{n}\n" for n in range(6_000))


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL's disk is the server's.")
@pytest.mark.django_db(transaction=True)
def test_a_load_too_big_for_the_disk_is_taken_back_and_people_go_on(monkeypatch):
    """Mounting a small disk needs privileges, so only the figure for free space is made up."""

    def leave_free(size):
        monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=size))

    project = make_project()
    kim = make_member(project, "kim", "admin")
    before = everything(project)
    file = SimpleUploadedFile("big.csv", ROWS.encode())
    address = "/api/v1/projects/study/loads/"
    sent = api_client(kim).post(address, {"files": [file]}, "multipart").json()
    # The first batch of items fits, and the second does not.
    leave_free(7_000_000)
    catch_up(project.jobs.filter(kind="load"))
    refused = api_client(kim).get(f"{address}{sent['id']}/").json()
    assert refused["status"] == "refused" and "disk is too full" in refused["problem"]["message"]
    with pytest.raises(InputError, match="disk is too full"):
        load(project, ROWS)
    assert everything(project) == before
    assert answer(kim, project.items.first(), "Wealth").answer_count == 1

    leave_free(50_000_000)
    assert load(project, ROWS).summary["items"] == 6_000
    leave_free(3_000_000)
    with pytest.raises(InputError, match="disk is too full"):
        moved(project)
    assert Project.objects.count() == 1


def test_restore_sets_a_damaged_database_aside(installation, tmp_path):
    backup, cut = tmp_path / "backup", tmp_path / "cut"
    installation.run("create_project", "kept", "--codebook", "values")
    installation.run("backup", backup)
    cut.write_bytes(backup.read_bytes()[:-40])
    database = installation.home / "intercoder.sqlite3"
    whole = database.read_bytes()

    database.write_bytes(damaged := b"no database" * 9 + whole[99:])
    for arguments, message in (
        (["report", "kept"], "restore --replace"),
        (["restore", backup], "give --replace"),
        (["restore", cut, "--replace"], "cut short"),
    ):
        result = installation.run(*arguments, check=False)
        assert message in result.stderr and "Traceback" not in result.stderr
        assert database.read_bytes() == damaged

    middle = len(whole) // 2
    database.write_bytes(damaged := whole[:middle] + bytes(40_000) + whole[middle + 40_000 :])
    assert "Restored 1 project" in installation.run("restore", backup, "--replace").stderr
    (aside,) = installation.home.glob("damaged-*.sqlite3")
    assert aside.read_bytes() == damaged
