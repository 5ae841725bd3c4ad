import gzip
import io
import json
import sqlite3
import threading
from collections import Counter
from contextlib import closing

import pytest
from django.db import connection

from annotation.errors import InputError
from annotation.models import Project, Revision
from tests.factories import answer, make_member, make_project
from tests.installation import Installation
from tests.stored.make import HERE as STORED
from tests.stored.test_stored import EXPECTED, within
from tests.study import command_line, exported, figures, make_climate_study, make_study
from transfer.archive import dump, tables
from transfer.archive.backups import back_up


def rows_in(path):
    """A backup without its header."""
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).split(b"\n")[1:-1]]


def sql(installation, statement):
    with closing(sqlite3.connect(installation.home / "intercoder.sqlite3")) as database, database:
        return database.execute(statement).fetchall()


@pytest.mark.django_db(transaction=True)
def test_a_backup_shows_one_moment_while_people_work(tmp_path):
    project = make_project(items=1)
    ana, item = make_member(project, "ana"), project.items.get()
    answer(ana, item, "Wealth")

    def work_elsewhere(execute, statement, *rest):
        def save():
            answer(make_member(project, f"coder{Revision.objects.count()}"), item, "Power")
            connection.close()

        if 'FROM "annotation_revision"' in statement:
            thread = threading.Thread(target=save)
            thread.start()
            thread.join(30)
        return execute(statement, *rest)

    with connection.execute_wrapper(work_elsewhere):
        back_up(tmp_path / "backup")
    counts = Counter()
    file = io.BytesIO((tmp_path / "backup").read_bytes())
    known = {tables.label(table): table for table in tables.backed_up()}
    for table, columns in dump.Reader(file, name="backup", kind="backup").batches(known):
        counts[table] += len(next(iter(columns.values())))
    assert Revision.objects.count() == 2
    assert counts["annotation.revision"] == counts["annotation.member"] == 1
    assert (tmp_path / "backup").stat().st_mode & 0o077 == 0


@pytest.mark.django_db(transaction=True)
def test_an_installation_moves_to_postgresql_and_back(tmp_path, postgres_url, installation):
    study = make_study()
    history, release = exported(study, "history"), exported(study, "gold", release="First cut")
    analysis = exported(make_climate_study(), "analysis", predictions=True)
    back_up(first := tmp_path / "first")
    server = Installation(tmp_path / "server", DATABASE_URL=postgres_url)
    server.run("restore", first)
    server.run("backup", second := tmp_path / "second")
    assert rows_in(second) == rows_in(first)

    out = tmp_path / "out.csv"
    server.run("export", "study", "--what", "archive", "--output", tmp_path / "archive")
    server.run("load", "copy", tmp_path / "archive")
    server.run("export", "copy", "--what", "history", "--output", out)
    assert out.read_bytes()[3:] == history
    server.run("export", "climate", "--what", "analysis", "--predictions", "--output", out)
    assert out.read_bytes()[3:] == analysis
    server.run("restore", first, "--replace")

    installation.run("restore", second)
    installation.run("export", "study", "--what", "gold", "--release", "First cut", "--output", out)
    assert out.read_bytes()[3:] == release


@pytest.mark.only_on_sqlite
@pytest.mark.django_db(transaction=True)
def test_restore_overwrites_only_when_told_and_only_with_a_whole_backup(tmp_path, capsys):
    backup, cut = tmp_path / "backup", tmp_path / "cut"
    make_project("kept", items=0)
    assert command_line(capsys, "backup", backup)[0] == 0
    make_project("later", items=0)
    cut.write_bytes(backup.read_bytes()[:-40])

    for arguments, message in (([backup], "--replace"), ([cut, "--replace"], "cut short")):
        status, _, said = command_line(capsys, "restore", *arguments)
        assert status == 1 and message in said
        assert Project.objects.count() == 2
    assert command_line(capsys, "restore", backup, "--replace")[0] == 0
    assert Project.objects.get().slug == "kept"


def test_an_older_versions_backup_is_restored_where_there_is_no_data_folder(new_installation):
    new_installation.run("restore", STORED / "backup.intercoder")
    report = json.loads(new_installation.run("report", "study", "--json").stdout)
    assert within(figures(report, EXPECTED["report"]), EXPECTED["report"]) == EXPECTED["report"]


def test_serve_copies_its_database_before_migrating_and_refuses_a_restore_and_newer_data(
    installation,
):
    installation.run("create_project", "kept", "--codebook", "values")
    sql(installation, "DROP TABLE django_session")
    sql(installation, "DELETE FROM django_migrations WHERE app = 'sessions'")
    installation.serve()
    refused = installation.run("restore", STORED / "backup.intercoder", "--replace", check=False)
    assert "already serving" in refused.stderr
    installation.stop()
    (copy,) = installation.home.glob("before-upgrade-*.sqlite3")
    with closing(sqlite3.connect(copy)) as old:
        assert old.execute("SELECT slug FROM annotation_project").fetchall() == [("kept",)]
        assert not old.execute(
            "SELECT 1 FROM sqlite_master WHERE name = 'django_session'"
        ).fetchall()
    assert sql(installation, "SELECT * FROM django_session") == []

    sql(
        installation,
        "INSERT INTO django_migrations VALUES (999, 'annotation', '9999_later', '2999-01-01')",
    )
    result = installation.run("serve", "--port", "0", check=False)
    assert result.returncode == 1 and "newer version" in result.stderr


@pytest.mark.django_db
def test_a_backup_replaces_no_other_file_and_no_backup_with_an_empty_one(tmp_path):
    (other := tmp_path / "thesis.txt").write_text("Years of work")
    back_up(earlier := tmp_path / "backup")
    for path, message in ((other, "is no backup"), (earlier, "is empty")):
        with pytest.raises(InputError, match=message):
            back_up(path)
