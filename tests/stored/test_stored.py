"""Data that an earlier version wrote must open with the same figures."""

import gzip
import io
import json
from functools import partial

import numpy as np
import pytest
from django.core.management import call_command

from annotation.models import Project
from tests.stored import models
from tests.stored.make import HERE
from tests.study import command_json, exported, figures, records


def unzipped(name):
    return gzip.decompress((HERE / name).read_bytes())


EXPECTED = json.loads(unzipped("expected.json.gz"))


def within(now, then):
    """`now` less the keys that later versions have added."""
    if isinstance(then, dict):
        return {key: within(now[key], value) for key, value in then.items()}
    if isinstance(then, list):
        return [within(*pair) for pair in zip(now, then, strict=True)]
    return now


def assert_same_figures(report, export):
    expected = {part: EXPECTED[part] for part in EXPECTED.keys() - {"models"}}
    found = {
        "report": figures(report, expected["report"]),
        "exports": {what: records(export(what)) for what in expected["exports"]},
    }
    assert within(found, expected) == expected


def test_a_stored_database_gives_the_same_figures(new_installation):
    run = new_installation.run
    new_installation.home.mkdir()
    (new_installation.home / "intercoder.sqlite3").write_bytes(unzipped("intercoder.sqlite3.gz"))

    report = json.loads(run("report", "study", "--json").stdout)
    files = {what: new_installation.home / f"{what}.csv" for what in EXPECTED["exports"]}
    exports = [
        f"call_command('export', 'study', '--what', {what!r}, '--output', {str(file)!r})"
        for what, file in files.items()
    ]
    script = "\n".join(["from django.core.management import call_command", *exports])
    run("shell", "--no-imports", "-c", script)
    assert_same_figures(report, lambda what: files[what].read_bytes())


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("command", "file"),
    [(["restore"], "backup.intercoder"), (["load", "study"], "archive.intercoder")],
)
def test_so_do_a_stored_backup_and_archive(command, file):
    call_command(*command, str(HERE / file), stdout=io.StringIO(), stderr=io.StringIO())
    assert_same_figures(command_json("report", "study"), partial(exported, Project.objects.get()))


@pytest.mark.parametrize("name", models.CODEBOOKS)
def test_a_stored_model_predicts_the_same(name):
    expected = EXPECTED["models"][name]
    found = models.probabilities(unzipped(f"{name}.model.gz"))
    assert found == pytest.approx(np.array(expected), abs=1e-3)
