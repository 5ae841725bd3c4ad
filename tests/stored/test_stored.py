"""Data that an earlier version wrote must open with the same figures."""

import gzip
import json

import numpy as np
import pytest

from tests.stored import models
from tests.stored.make import HERE
from tests.study import figures, records


def unzipped(name):
    return gzip.decompress((HERE / name).read_bytes())


def open_database(installation):
    installation.home.mkdir()
    (installation.home / "intercoder.sqlite3").write_bytes(unzipped("intercoder.sqlite3.gz"))


def restore_backup(installation):
    installation.run("restore", HERE / "backup.intercoder")


def load_archive(installation):
    installation.run("load", "study", HERE / "archive.intercoder")


def within(now, then):
    """`now` less the keys that later versions have added."""
    if isinstance(then, dict):
        return {key: within(now[key], value) for key, value in then.items()}
    if isinstance(then, list):
        return [within(*pair) for pair in zip(now, then, strict=True)]
    return now


@pytest.mark.parametrize("bring", [open_database, restore_backup, load_archive])
def test_stored_data_gives_the_same_figures(installation, tmp_path, bring):
    expected = json.loads(unzipped("expected.json.gz"))
    del expected["models"]
    bring(installation)
    report = json.loads(installation.run("report", "study", "--json").stdout)
    found = {"report": figures(report, expected["report"]), "exports": {}}
    for what in expected["exports"]:
        installation.run("export", "study", "--what", what, "--output", tmp_path / "out.csv")
        found["exports"][what] = records((tmp_path / "out.csv").read_bytes())
    assert within(found, expected) == expected


@pytest.mark.parametrize("name", models.CODEBOOKS)
def test_a_stored_model_predicts_the_same(name):
    expected = json.loads(unzipped("expected.json.gz"))["models"][name]
    found = models.probabilities(unzipped(f"{name}.model.gz"))
    assert found == pytest.approx(np.array(expected), abs=1e-3)
