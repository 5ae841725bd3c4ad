"""Publishing versions of a codebook with several questions."""

import pytest

from annotation.answers.gold import set_by_hand
from annotation.answers.revised_codebooks import revising_versions
from annotation.codebook.changes import changes
from annotation.codebook.revisions import check_same_ids
from annotation.codebook.spec import from_spec, to_spec
from annotation.db.locks import locked
from annotation.editor.versions import add_example, publish
from annotation.errors import InputError
from annotation.rounds.recoding import code_again
from annotation.work.hands import next_items
from tests.factories import CLIMATE, answer, gold_of, make_member, make_project

pytestmark = pytest.mark.django_db
ANSWERS = {"relevant": ["Yes"], "frames": ["Economy"], "tone": ["4"], "sources": 2}
SOURCE = {"name": "source", "labels": ["Press", "Blog"]}


@pytest.fixture
def study():
    """One item with agreed gold for all but the note."""
    project = make_project(codebook=CLIMATE, items=1)
    item, members = project.items.get(), [make_member(project, name) for name in "ab"]
    for member in members:
        answer(member, item, **ANSWERS)
    project.refresh_from_db()
    return project, item, members


def publish_questions(project, *questions):
    spec = {"name": project.codebook.name, "questions": list(questions)}
    publish(project, from_spec(spec, project.codebook), by=None)


def edit(project, question, label=None, **fields):
    questions = to_spec(project.codebook)["questions"]
    target = next(one for one in questions if one["name"] == question)
    if label:
        target = next(one for one in target["labels"] if one["name"] == label)
    target.update(fields)
    publish_questions(project, *questions)


def condition(project, question="tone"):
    return project.codebook.condition_in_words(project.codebook.question(question))


def test_a_file_without_ids_keeps_each_answer_with_its_question(study):
    project, item, _ = study
    relevant, frames, tone, sources, _ = CLIMATE["questions"]
    frames = frames | {"labels": [{"name": "Money", "former_names": ["Economy"]}, "Conflict"]}
    count = sources | {"name": "count", "former_names": ["sources"]}
    publish_questions(project, count, relevant | {"labels": ["No", "Yes"]}, SOURCE, frames, tone)
    names = {one.id: one.name for one in project.codebook.questions}
    assert names == {4: "count", 1: "relevant", 6: "source", 2: "frames", 3: "tone"}
    gold = [gold_of(item, name) for name in ("count", "relevant", "frames", "tone")]
    assert (gold, condition(project)) == ([2, ["Yes"], ["Money"], ["4"]], "relevant is Yes")
    found = [
        (one.question, one.summary) for one in changes(project.codebook_at(1), project.codebook)
    ]
    assert {
        ("", "The question “sources” is now called “count”"),
        ("frames", "“Economy” is now called “Money”"),
        ("", "New question “source”"),
        ("", "Removed the question “note”"),
        ("", "The questions are in a new order"),
    } <= {*found}


def test_a_question_that_is_left_out_is_retired_and_can_come_back(study):
    project, item, _ = study
    publish_questions(project, CLIMATE["questions"][3])
    assert [(one.name, one.retired) for one in project.codebook.questions] == [
        *[("relevant", True), ("frames", True), ("tone", True), ("sources", False)]
    ]
    assert (gold_of(item, "tone"), condition(project)) == (["4"], "relevant is Yes")
    publish_questions(project, *CLIMATE["questions"])
    # The note had no answer, so it was removed, and its id is not used again.
    assert [one.id for one in project.codebook.in_use] == [1, 2, 3, 4, 6]
    assert gold_of(item, "frames") == ["Economy"]


def test_a_kind_changes_only_while_there_is_no_answer(study):
    project, *_ = study
    with pytest.raises(InputError, match='"sources" is in use, so its kind cannot change'):
        edit(project, "sources", kind="text", min=None, scale=None)
    edit(project, "note", kind="number")
    note = project.codebook.question("note")
    assert (note.kind, note.id) == ("number", 6)


def test_a_ratio_scale_is_refused_after_a_negative_answer():
    project = make_project(codebook={"questions": [{"name": "n", "kind": "number"}]}, items=1)
    answer(make_member(project, "a"), project.items.get(), n=-1)
    with pytest.raises(InputError, match='question "n": Some answers are negative'):
        edit(project, "n", scale="ratio", min=0)


def test_conditions_follow_renames_and_merges(study):
    project, item, _ = study
    edit(project, "relevant", name="topic")
    edit(project, "topic", "Yes", name="Climate")
    assert condition(project) == "topic is Climate"
    edit(project, "topic", "Climate", merged_into=2)
    assert (condition(project), gold_of(item, "tone")) == ("topic is No", ["4"])
    edit(project, "topic", "Climate", merged_into=None)
    assert condition(project) == "topic is Climate"
    edit(project, "topic", "Climate", valence=True)
    assert (condition(project), gold_of(item, "tone")) == ("topic is Climate", ["4"])


def test_a_changed_condition_settles_the_gold_again(study):
    project, item, _ = study
    edit(project, "tone", ask_if={"relevant": ["No"]})
    assert gold_of(item, "tone") is None
    edit(project, "tone", ask_if=None)
    assert gold_of(item, "tone") == ["4"]


def test_an_added_question_reopens_an_item_that_was_done(study):
    project, item, members = study
    assert next_items(members[0]) == []
    publish_questions(project, *CLIMATE["questions"], SOURCE)
    item.refresh_from_db()
    assert (item.state, gold_of(item, "tone")) == ("open", ["4"])
    assert [one["item"]["id"] for one in next_items(members[0])] == [item.pk]


def test_a_lone_question_is_known_by_its_labels_when_it_gains_a_name():
    project = make_project(codebook={"labels": ["Press", "Blog"]}, items=1, per_item=1)
    item = answer(make_member(project, "a"), project.items.get(), "Blog")
    publish_questions(project, CLIMATE["questions"][0], SOURCE | {"prompt": "Where is it from?"})
    source = project.codebook.question("source")
    assert (source.id, gold_of(item, "source")) == (1, ["Blog"])
    assert revising_versions(project, source) == [0, 1, 1]
    publish(project, from_spec({"labels": ["Blog", "Press", "Radio"]}), by=None)
    assert [(one.id, one.name) for one in project.codebook.questions] == [(1, "source")]


def test_a_revision_of_one_question_leaves_the_others_alone(study):
    project, *_ = study
    edit(project, "tone", "4", definition="Rather hopeful.")
    edit(project, "relevant", labels=["Yes", "No", "Partly"])
    publish_questions(project, *to_spec(project.codebook)["questions"], SOURCE)
    edit(project, "tone", "5", code=9)
    edit(project, "frames", ask_if={"relevant": ["Yes", "Partly"]})
    last = {one.name: revising_versions(project, one)[-1] for one in project.codebook.questions}
    assert last == {"relevant": 3, "frames": 6, "tone": 2, "sources": 1, "note": 1, "source": 1}
    publish(project, from_spec(to_spec(project.codebook) | {"guidelines": "New."}), by=None)
    assert {revising_versions(project, one)[-1] for one in project.codebook.questions} == {7}


def test_a_file_from_another_project_is_refused():
    other = to_spec(from_spec({"questions": [CLIMATE["questions"][3]]}))
    with pytest.raises(InputError, match=r'"sources" has the id 1 .* that of "relevant"'):
        check_same_ids(from_spec(CLIMATE), from_spec(other))


def test_an_example_goes_to_each_question_with_labels(study):
    project, item, _ = study
    with pytest.raises(InputError, match="needs a label"):
        add_example(project, item, project.codebook.parse({"sources": 2}), by=None)
    add_example(project, item, project.codebook.parse(ANSWERS | {"frames": []}), by=None)
    codebook = project.codebook
    assert codebook.question("tone").find("4").node.examples == (item.text,)
    assert codebook.guidelines.endswith("(frames)")
    assert {revising_versions(project, one)[-1] for one in codebook.questions} == {1}


def test_coding_again_keeps_what_was_decided_for_other_questions(study):
    project, item, _ = study
    with locked(project):
        decided = project.codebook.parse({"tone": ["1"], "sources": 7})
        set_by_hand(project, [item.pk], decided, state="decided")
    with pytest.raises(InputError, match='No item is under "tone: 5"'):
        code_again(project, question="tone", label="5", name="", by=None)
    round, count = code_again(project, question="tone", label="1", name="", by=None)
    item.refresh_from_db()
    assert (round.name, count, item.round, item.vacancies) == ("tone: 1 again", 1, 1, 2)
    assert (gold_of(item, "tone"), gold_of(item, "sources")) == (None, 7)
