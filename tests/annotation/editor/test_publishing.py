import pytest

from annotation.answers.values import stored_labels
from annotation.codebook.changes import Change, changes
from annotation.codebook.revisions import check_same_ids
from annotation.codebook.spec import from_spec, to_spec
from annotation.editor.versions import add_example, publish
from annotation.errors import ConflictError, InputError
from annotation.items.additions import NewItem, add_items
from annotation.models import Answer
from annotation.rounds.recoding import code_again
from annotation.work.hands import next_items
from tests.factories import answer, gold_of, make_member, make_project

pytestmark = pytest.mark.django_db


@pytest.fixture
def study():
    """One item, on which one annotator said A and the other B."""
    project = make_project(codebook=from_spec({"labels": ["A", "B", "C"]}), items=1)
    item = project.items.get()
    members = [make_member(project, name) for name in "ab"]
    for member, label in zip(members, "AB", strict=True):
        answer(member, item, label)
    return project, item, members


def edit(project, node_id, **fields):
    spec = to_spec(project.codebook)
    next(node for node in spec["labels"] if node["id"] == node_id).update(fields)
    publish(project, from_spec(spec), by=None)


def said(project):
    question = project.codebook.question()
    stored = stored_labels(project, question)
    return [question.format(stored[one.value_id]) for one in Answer.objects.order_by("id")]


def test_a_rename_carries_the_answers_and_the_old_name_still_loads(study):
    project, *_ = study
    edit(project, 1, name="Alpha")
    assert said(project) == ["Alpha", "B"]
    assert project.codebook.question().find("a").name == "Alpha"


def test_a_merge_settles_a_dispute_and_undoing_it_brings_it_back(study):
    project, item, _ = study
    edit(project, 2, merged_into=1)
    item.refresh_from_db()
    assert (said(project), item.state) == (["A", "A"], "agreed")
    edit(project, 2, merged_into=None)
    item.refresh_from_db()
    assert (said(project), item.state, gold_of(item)) == (["A", "B"], "disputed", None)


def test_a_file_without_ids_is_matched_by_name_and_deleting_retires_what_is_used(study):
    project, *_ = study
    publish(project, from_spec({"labels": ["New", "b"]}), by=None)
    nodes = [(node.id, node.name, node.retired) for node in project.codebook.question().nodes]
    assert nodes == [(1, "A", True), (4, "New", False), (2, "b", False)]
    assert said(project) == ["A", "b"]
    assert [change.summary for change in changes(project.codebook_at(1), project.codebook)] == [
        "“A” is retired",
        "New label “New”",
        "“B” is now called “b”",
        "Removed “C”",
        "New keys",
    ]


def test_an_id_is_never_used_again(study):
    project, *_ = study
    publish(project, from_spec({"labels": ["A", "B"]}), by=None)
    publish(project, from_spec({"labels": ["A", "B", {"id": 3, "name": "D"}]}), by=None)
    assert project.codebook.question().find("D").node.id == 4


def test_a_used_label_that_becomes_a_group_keeps_its_answers(study):
    project, *_ = study
    edit(project, 1, labels=["A1", "A2"])
    assert said(project) == ["A (retired 1)", "B"]


def test_an_unused_label_on_an_open_screen_is_only_retired():
    project = make_project(codebook=from_spec({"labels": ["A", "B"]}))
    next_items(make_member(project, "a"))
    publish(project, from_spec({"labels": ["A"]}), by=None)
    assert project.codebook.question().find("B").node.retired


def test_what_is_refused():
    project = make_project(items=1)
    answer(make_member(project, "a"), project.items.get(), "Wealth", "Power")
    single = from_spec(to_spec(project.codebook) | {"multiple": False})
    with pytest.raises(InputError, match="several labels"):
        publish(project, single, by=None)
    with pytest.raises(InputError, match="Nothing has changed"):
        publish(project, project.codebook, by=None)
    edit(project, 1, definition="New")
    with pytest.raises(ConflictError):
        publish(project, project.codebook_at(1), by=None, based_on=1)
    with pytest.raises(InputError, match="remove the ids"):
        check_same_ids(project.codebook, from_spec({"labels": [{"id": 1, "name": "Wealth"}]}))


def test_an_example_is_published_and_its_item_is_served_to_nobody():
    project = make_project(items=["Money *matters*.", "# Good morning."])
    member = make_member(project, "a")
    first, second = project.items.order_by("id")
    add_example(project, first, project.codebook.parse({"label": ["Wealth"]}), by=None)
    add_example(project, second, {1: ()}, by=None)
    assert project.codebook.question().find("Wealth").node.examples[-1] == "Money *matters*."
    assert project.codebook.guidelines.endswith("applies\n\n- \\# Good morning.")
    assert next_items(member) == []
    with pytest.raises(InputError, match="already"):
        add_example(project, second, {1: ()}, by=None)


def test_coding_again_keeps_the_first_round_and_makes_new_gold(study):
    project, item, members = study
    round, count = code_again(project, label="B", name="Second look", by=None)
    assert (round.number, count) == (1, 1)
    for member in members:
        assert next_items(member)[0]["item"]["id"] == item.pk
        answer(member, item, "C")
    assert (said(project), item.state, item.round) == (["A", "B", "C", "C"], "agreed", 1)
    with pytest.raises(InputError, match="No item"):
        code_again(project, label="B", name="", by=None)


def test_a_merge_sets_a_labels_distances_aside_and_undoing_it_brings_them_back():
    pairs = [["A", "C", 0.9], ["B", "C", 0.3], ["A", "B", 0.1]]
    project = make_project(codebook=from_spec({"labels": ["A", "B", "C"], "differences": pairs}))
    edit(project, 2, merged_into=1)
    assert to_spec(project.codebook)["differences"] == pairs[:1]
    edit(project, 2, merged_into=None)
    assert to_spec(project.codebook)["differences"] == pairs


def test_an_answer_to_a_copy_of_an_example_counts_for_gold_only():
    project = make_project(codebook=from_spec({"labels": ["A", "B"]}), items=0)
    texts = [("Same", "Acme"), ("SAME", "Acme"), ("Same", "Globex")]
    add_items(project, [NewItem(str(n), *text) for n, text in enumerate(texts)])
    example, *others = project.items.order_by("key")
    add_example(project, example, project.codebook.parse({"label": ["A"]}), by=None)
    member = make_member(project, "ana")
    for item in others:
        answer(member, item, "A")
    assert [item.assignments.get().answers.get().measured_id is None for item in others] == [
        True,
        False,
    ]


def test_a_changed_phrase_is_shown_whole():
    pieces = Change("", "Own health or comfort.", "Own work and money.").pieces()
    assert pieces[1:3] == [("removed", "health or comfort"), ("added", "work and money")]
