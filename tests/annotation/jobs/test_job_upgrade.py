import inspect
import json
import sqlite3
from contextlib import closing

from django.utils.module_loading import import_string

from annotation.jobs.kinds import KINDS
from tests.stored.test_stored import unzipped

# A released job's kind and `part`, and the arguments that today's callers give for it.
PENDING = [
    ("bulk", 7, {"batch_id": 7}),
    ("comparison", 7, {"comparison_id": 7}),
    ("delete", 7, {"project_id": 7}),
    ("filtered_report", 7, {"report_id": 7}),
    ("label", -1, {}),
    ("label", 0, {"block": 0}),
    ("load", 7, {"upload_id": 7}),
    ("release", 7, {"release_id": 7}),
    ("report", 0, {}),
    ("settle", 0, {"afresh": False}),
    ("settle", 1, {"afresh": True}),
    ("train", 0, {}),
    ("train", 1, {"asked": True}),
]


def test_pending_jobs_are_the_same_jobs_after_an_upgrade(new_installation):
    new_installation.home.mkdir()
    path = new_installation.home / "intercoder.sqlite3"
    path.write_bytes(unzipped("intercoder.sqlite3.gz"))
    with closing(sqlite3.connect(path)) as database:
        with database:
            database.execute("DELETE FROM annotation_job")
            database.executemany(
                "INSERT INTO annotation_job (name, kind, part, wanted) VALUES (?, ?, ?, 1)",
                [(f"{kind}:None:{part}", kind, part) for kind, part, _ in PENDING],
            )
        code = (
            "from annotation.db.installation import prepare; prepare()\n"
            "from annotation.jobs.due import want\n"
            f"for kind, _, arguments in {PENDING}: want(None, kind, **arguments)"
        )
        new_installation.run("shell", "--no-imports", "-c", code)
        jobs = database.execute(
            "SELECT kind, arguments, wanted FROM annotation_job "
            "WHERE project_id IS NULL ORDER BY id"
        )
        found = [(kind, json.loads(arguments), wanted) for kind, arguments, wanted in jobs]
    assert found == [(kind, arguments, 2) for kind, _, arguments in PENDING]
    for kind, arguments, _ in found:
        inspect.signature(import_string(KINDS[kind].function)).bind("job", **arguments)
