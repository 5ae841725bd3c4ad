"""Passages as answers: what is taken, what becomes gold, and what revisions do to them."""

from copy import deepcopy

import pytest

from annotation.answers.values import erase_unused_texts
from annotation.codebook import Passage, Passages, spec
from annotation.codebook.values import from_key, parse_value, to_json, to_key
from annotation.editor.versions import publish
from annotation.errors import InputError
from annotation.formats import codebooks
from annotation.formats.codebook_sheets import as_workbook
from annotation.formats.files.source import Source
from annotation.models import Answer, Item, Revision
from goldstandard.decisions.outcomes import decide, undo
from goldstandard.decisions.same_values import is_same_value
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
from tests.factories import api_client, gold_of, make_member
from tests.transfer.archive.test_archives import moved


def question(**settings):
    return spec.from_spec({"questions": [EVIDENCE | settings]}).question()


def test_passages_are_trimmed_ordered_and_stored_whole():
    asked, noted = question(), marked(" the sea is rising", "claim", note=" Why?\r\n“So” ")
    value = parse_value(asked, [noted, marked("Dr Lee ", "Source"), SOURCE], text=TEXT)
    assert to_json(asked, value) == [SOURCE, CLAIM | {"note": "Why?\n“So”"}]
    assert [TEXT[one.start : one.end] for one in value] == ["Dr Lee", "the sea is rising"]
    assert from_key(asked, to_key(value)) == value
    assert parse_value(asked, [], text=TEXT) == Passages()
    assert parse_value(asked, None, text=TEXT) is None


@pytest.mark.parametrize(
    ("sent", "settings", "complaint"),
    [
        ([SOURCE | {"end": 500}], {}, "outside the text, which has 50 characters"),
        ([SOURCE | {"start": -1}], {}, "outside the text"),
        ([SOURCE | {"end": 0}], {}, "must end after it starts"),
        ([SOURCE | {"end": "6"}], {}, "whole numbers"),
        ([SOURCE | {"end": float("nan")}], {}, "whole numbers"),
        ([marked(" ", "Claim")], {}, "only spaces"),
        ([SOURCE | {"label": "Sourse"}], {}, 'the closest is "Source"'),
        ([SOURCE | {"label": ["Source"]}], {}, "one label"),
        ([SOURCE | {"label": "(cannot tell)"}], {"cannot_tell": True}, "a whole answer"),
        ([SOURCE | {"colour": "red"}], {}, 'has no "colour"'),
        ([SOURCE | {"note": "a" * 2001}], {}, "at most 2,000 characters"),
        ([SOURCE | {"note": "\0"}], {}, "NUL"),
        ([CLAIM | {"start": 15, "text": "the sea is rising"}], {}, "count code points"),
        ([SOURCE] * 5001, {}, "at most 5,000 passages"),
        (["Claim"], {}, "a list of passages"),
        ("Claim", {}, "a list of passages"),
        ([SOURCE, marked("Lee", "Claim")], {"overlap": False}, "overlaps the one from 3 to 6"),
        ([], {"allow_none": False}, "needs a passage"),
    ],
)
def test_a_bad_answer_is_refused_with_its_cause(sent, settings, complaint):
    with pytest.raises(InputError, match=complaint):
        parse_value(question(**settings), sent, text=TEXT)


def test_passages_that_touch_or_share_only_a_space_do_not_overlap():
    sent = [
        marked("Dr ", "Source"),
        marked(" Le", "Claim"),
        {"start": 5, "end": 6, "label": "Claim"},
    ]
    assert len(parse_value(question(overlap=False), sent, text=TEXT).marked) == 3
    nested = Passages.of([Passage(0, 20, 4), Passage(2, 3, 8), Passage(5, 6, 8)])
    assert nested.find_overlap() == nested.marked[:2]


@pytest.mark.parametrize(
    ("questions", "complaint"),
    [
        ([EVIDENCE | {"multiple": True}], 'has no "multiple"'),
        ([EVIDENCE | {"labels": [{"name": "Claim", "valence": True}]}], "takes no valence"),
        ([RELEVANT | {"overlap": True}], 'has no "overlap"'),
        ([EVIDENCE, RELEVANT | {"ask_if": {"evidence": ["Claim"]}}], "which takes passages"),
    ],
)
def test_a_bad_codebook_is_refused(questions, complaint):
    with pytest.raises(InputError, match=complaint):
        spec.from_spec({"questions": questions})


@pytest.mark.parametrize(
    ("name", "write"), [("c.yaml", codebooks.as_yaml), ("c.xlsx", as_workbook)]
)
def test_a_codebook_comes_back_from_its_file(name, write):
    strict = EVIDENCE | {"overlap": False, "allow_none": False}
    codebook = spec.from_spec({"questions": [RELEVANT, strict]})
    read = codebooks.read_codebook(Source(name, write(codebook)))
    assert spec.to_spec(read) == spec.to_spec(codebook)


@pytest.mark.django_db
def test_answers_that_differ_only_in_notes_agree_and_nothing_to_mark_is_an_answer():
    project, ann, bob = make_study(items=[f"{TEXT} {n}" for n in range(4)])
    noted, empty, half, apart = project.items.order_by("id")
    mark(ann, noted, SOURCE, CLAIM)
    assert mark(bob, noted, CLAIM | {"note": "Hm"}, SOURCE).state == "agreed"
    assert gold_of(noted) == [SOURCE, CLAIM]
    given = Answer.objects.filter(assignment__item=noted, assignment__item__golds__question=1)
    assert (
        given.filter(is_same_value(project, "value", "assignment__item__golds__value")).count() == 2
    )
    mark(ann, empty)
    assert (mark(bob, empty).state, gold_of(empty)) == ("agreed", [])
    mark(ann, half, SOURCE, CLAIM)
    mark(ann, apart, CLAIM)
    assert (mark(bob, half, SOURCE).state, mark(bob, apart).state) == ("disputed", "disputed")
    assert (half.severity, apart.severity) == (pytest.approx(1 / 3), 1)

    curator = make_member(project, "cat", "curator")
    with pytest.raises(InputError, match="outside the text"):
        decide(curator, item_id=half.pk, answers={"evidence": [SOURCE | {"end": 99}]})
    decision = decide(curator, item_id=half.pk, answers={"evidence": [CLAIM]})
    assert gold_of(half) == [CLAIM]
    undo(curator, decision_id=decision.pk)
    assert gold_of(half) is None


@pytest.mark.django_db
def test_the_call_takes_passages_and_gives_them_back():
    project, ann, _ = make_study(RELEVANT, EVIDENCE | {"ask_if": {"relevant": ["Yes"]}})
    client, api = api_client(ann), f"/api/v1/projects/{project.slug}"
    item = client.post(f"{api}/next/").data["item"]["id"]

    def send(**answers):
        return client.post(f"{api}/answers/", {"item": item, "answers": answers}, format="json")

    assert "needs an answer" in send(relevant=["Yes"]).data["message"]
    assert "is asked only if" in send(relevant=["No"], evidence=[]).data["message"]
    assert "outside" in send(relevant=["Yes"], evidence=[CLAIM | {"end": 51}]).data["message"]
    assert send(relevant=["Yes"], evidence=[CLAIM]).status_code == 201
    (own,) = client.get(f"{api}/my-answers/").json()["results"]
    assert own["answers"] == {"relevant": ["Yes"], "evidence": [CLAIM]}


@pytest.mark.django_db
def test_labels_can_be_renamed_merged_parted_and_retired():
    project, ann, bob = make_study()
    item, critic = project.items.get(), SOURCE | {"label": "Critic"}
    mark(ann, item, SOURCE, critic | {"note": "99 of them"}, marked("Lee", "Claim"))
    mark(bob, item, SOURCE, marked("Lee", "Claim"))

    def revise(change):
        edited = deepcopy(spec.to_spec(project.codebook))
        change(edited["questions"][0], *edited["questions"][0]["labels"][1]["labels"])
        publish(project, spec.from_spec(edited, project.codebook), by=None)
        item.refresh_from_db()

    revise(lambda _, source, critic: critic.update(merged_into=source["id"]))
    revise(lambda _, source, critic: source.update(name="Speaker"))
    assert item.state == "agreed"
    assert [one["label"] for one in gold_of(item)] == ["Speaker", "Claim"]
    revise(lambda _, source, critic: critic.pop("merged_into"))
    assert item.state == "disputed" or item.doubted
    with pytest.raises(InputError, match="passages that overlap"):
        revise(lambda asked, *_: asked.update(overlap=False))
    revise(lambda asked, *_: asked["labels"][1]["labels"].pop())
    assert project.codebook.question().find("Critic").node.retired
    ann.project.refresh_from_db()
    with pytest.raises(InputError, match="retired"):
        mark(ann, item, critic)


@pytest.mark.django_db
def test_passages_and_their_notes_travel_in_an_archive():
    project, ann, bob = make_study()
    for member in (ann, bob):
        mark(member, project.items.get(), SOURCE, CLAIM | {"note": "“So”"})
    moved(project)
    assert gold_of(Item.objects.get(project__slug="moved")) == [SOURCE, CLAIM | {"note": "“So”"}]


@pytest.mark.django_db
def test_notes_that_nothing_refers_to_are_erased():
    project, ann, _ = make_study()
    mark(ann, project.items.get(), SOURCE | {"note": "private"})
    Revision.objects.all().delete()
    Answer.objects.all().delete()
    erase_unused_texts(project)
    assert [*project.values.values_list("key", flat=True)] == ["[]"]
