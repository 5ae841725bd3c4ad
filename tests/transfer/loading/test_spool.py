"""A load that is too large to hold in memory stores what a small one does."""

import os
import pickle
import tempfile

import pytest
from django.core.files.base import ContentFile

from tests.annotation.formats.files import csv
from tests.factories import make_project
from tests.transfer.loading.helpers import load
from transfer.loading import new_items, spool, uploads

pytestmark = pytest.mark.django_db

FILES = (
    csv("“One” is here. Two is here. Two is here.", "speech.txt"),
    csv("item,text,date\na,Three “é”,2020-01-02\nb,Four,2020-01-03", "texts.csv"),
    csv("item,desk\na,city\nspeech:2,sport", "desks.csv"),
    csv("text,annotator,label\nFour,ana,Power\nFive,ana,Wealth", "answers.csv"),
)


@pytest.mark.parametrize("held", [0, 700, 10**6])
def test_what_waits_in_a_file_is_matched_counted_and_stored(held, monkeypatch):
    monkeypatch.setattr(spool, "_HELD_BYTES", held)
    monkeypatch.setattr(new_items, "_CHARACTERS_PER_BATCH", 20)
    project = make_project(items=0)
    summary = load(project, *FILES).summary
    assert [summary[key] for key in ("items", "duplicates", "documents", "answers")] == [6, 1, 1, 2]
    items = project.items.order_by("id")
    assert list(items.values_list("text", "metadata", "date__day", "answer_count")) == [
        ("“One” is here.", None, None, 0),
        ("Two is here.", {"desk": "sport"}, None, 0),
        ("Two is here.", None, None, 0),
        ("Three “é”", {"desk": "city"}, 2, 0),
        ("Four", None, 3, 1),
        ("Five", None, None, 1),
    ]
    assert load(project, *FILES).summary["items"] == 0


def test_an_upload_is_put_together_in_a_file_that_cannot_stay_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(uploads, "_PIECE_BYTES", 10)
    upload = make_project(items=0).uploads.create(name="texts.csv")
    uploads._keep(upload, [ContentFile(file.data, file.name) for file in FILES])
    for source, file in zip(uploads._sources(upload), FILES, strict=True):
        assert not any(tmp_path.iterdir()) or os.name == "nt"
        assert source.text() == file.text()
        assert pickle.loads(pickle.dumps(source)) == file
