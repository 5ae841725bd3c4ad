"""Passages in every export, and back again."""

import io
import json

import pytest

from annotation.answers.exposure import reveal
from annotation.formats import Source
from goldstandard.releases.freeze import create_release
from tests.annotation.passages.study import (
    CLAIM,
    EVIDENCE,
    RELEVANT,
    SOURCE,
    TEXT,
    make_study,
    mark,
    marked,
)
from tests.factories import answer, make_member
from tests.study import exported, records
from tests.transfer.exporting.test_tables import lines, loaded_anew
from tests.transfer.loading.helpers import load
from transfer.archive.archive_loader import unpack
from transfer.exporting.exports import TABLE_FORMATS
from transfer.loading.rollback import undo

pytestmark = [pytest.mark.django_db, pytest.mark.only_on_sqlite]
UNSURE = EVIDENCE | {"cannot_tell": True}
ODD = "\t=Odd\r\n- text, 'so' "
PREDICTED = "item,model,start,end,label\n1,tagger,0,6,Source\n2,tagger,,,"


def make_marked(*others):
    """The first item has gold. On the second, Bob changed his answer after he saw Ann's."""
    project, ann, bob = make_study(*others, UNSURE, items=(TEXT, ODD, "Third.", "Fourth."))
    first, second, third, fourth = project.items.order_by("id")
    also = {"relevant": ["Yes"]} if others else {}
    project.items.filter(pk=first.pk).update(metadata={"start": "9:00", "note": "n", "type": "t"})
    for member in (ann, bob):
        mark(member, first, SOURCE, CLAIM | {"note": "=sure?\nyes"}, **also)
        mark(member, fourth, **also)
    mark(ann, second, marked("text", "Claim", ODD), **also)
    mark(bob, second, marked("Odd", "Claim", ODD), marked("so", "Critic", ODD), **also)
    reveal(bob, [second.pk])
    mark(bob, second, marked("Odd", "Claim", ODD), marked("text", "Critic", ODD), **also)
    answer(ann, third, evidence="(cannot tell)", **also)
    mark(bob, third, marked("Third", "Claim", "Third."), **also)
    reveal(bob, [third.pk])
    mark(bob, third, **also)
    load(project, PREDICTED)
    return project


def test_a_table_has_a_row_for_each_passage_and_json_lines_a_list():
    project = make_marked()
    rows = records(exported(project, "answers"))
    columns = ("annotator", "start", "label", "quote", "independent_label")
    assert [tuple(map(row.get, columns)) for row in rows if row["item"] in "23"] == [
        ("ann", "9", "Claim", "text", "Claim"),
        ("bob", "2", "Claim", "Odd", "Claim"),
        ("bob", "9", "Critic", "text", ""),
        ("bob", "16", "", "so", "Critic"),
        ("ann", "", "(cannot tell)", "", "(cannot tell)"),
        ("bob", "", "", "", ""),
        ("bob", "0", "", "Third", "Claim"),
    ]
    assert rows[0]["metadata.start"] == "9:00"
    first, last = map(json.loads, exported(project, "gold", format="jsonl").splitlines())
    assert first["spans"][0] == SOURCE | {"text": "Dr Lee", "note": ""}
    assert last["spans"] == []
    counts = ("evidence", "evidence_Claim", "evidence_Critic", "evidence_source")
    analysis = [list(map(row.get, counts)) for row in records(exported(project, "analysis"))]
    assert analysis[0] == ["2", "1", "0", "agreed"]
    assert (analysis[1], analysis[3]) == (["", "", "", "disputed"], ["0", "0", "0", "agreed"])


@pytest.mark.parametrize("others", [(), (RELEVANT,)])
@pytest.mark.usefixtures("files_read_in_process")
def test_every_table_loads_back_unchanged(others):
    project, codebook = make_marked(*others), {"questions": [*others, UNSURE]}
    varying = ("gold_origin", "gold_origin.evidence", "gold_origin.relevant")
    for what in ("answers", "gold", "predictions"):
        for format in TABLE_FORMATS if what == "answers" and not others else ["csv"]:
            copy = loaded_anew(project, what, f"{what}-{format}", codebook, format=format)
            assert lines(copy, what, without=varying) == lines(project, what, without=varying)
        alone = exported(project, what, question="evidence")
        assert b"start,end,label,quote,note" in alone
        assert load(project, Source("own.csv", alone)).summary["passages"] == 0
    copy = loaded_anew(project, "history", "history", codebook)
    assert lines(copy, "answers") == lines(project, "answers")
    copy = loaded_anew(project, "answers", "wide", codebook, wide=True)
    assert lines(copy, "answers", wide=True) == lines(project, "answers", wide=True)
    assert not load(project, Source("a.csv", exported(project, "analysis"))).summary["passages"]


@pytest.mark.parametrize(("others", "count"), [((RELEVANT,), 5_000), ((), 2)])
def test_the_longest_answers_and_texts_load_back(others, count):
    project, ann, _ = make_study(*others, EVIDENCE, items=["Ab " * 50_000 + "end."])
    places = range(147_000, 0, -3)[:count]
    passages = [{"start": n, "end": n + 2, "label": "Claim"} for n in places]
    mark(ann, project.items.get(), *passages, **({"relevant": ["Yes"]} if others else {}))
    copy = loaded_anew(project, "answers", "copy", {"questions": [*others, EVIDENCE]})
    assert copy.uploads.get().summary["passages"] == count
    assert copy.items.get().text == project.items.get().text


def test_releases_and_archives_carry_passages():
    project = make_marked()
    create_release(make_member(project, "cur", "curator"), name="First")
    assert exported(project, "gold", release="First") == exported(project, "gold")
    copy = unpack(io.BytesIO(exported(project, "archive")), name="a.intercoder", slug="copy")
    for what in ("answers", "history", "predictions"):
        assert exported(copy, what) == exported(project, what)
    assert exported(copy, "gold", release="First") == exported(project, "gold")
    assert len(records(exported(project, "predictions", model="tagger"))) == 2
    undo(project.uploads.get(), None)
    assert not records(exported(project, "predictions"))
