"""Where a model's promise and its sealed part meet the less usual things that people do."""

import pytest

from annotation.answers.model_labels import store_model_labels
from annotation.answers.saves import save_answer
from annotation.answers.values import store_value
from annotation.db.locks import locked
from annotation.rounds.recoding import code_again
from annotation.team.members import change_member
from classifier.acceptance.curves import draw_curve
from classifier.llm import split
from classifier.llm.references import references
from classifier.predictions.review import select_predictions
from classifier.raters.outside import store_predictions
from goldstandard.decisions.focus import Focus
from goldstandard.queues.cases import describe_cases
from tests.annotation.rounds.teams import work
from tests.classifier.llm.study import make_weather
from tests.factories import make_member, make_project
from tests.trust.projects import as_language_model, predict

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("other", [None, ["(cannot tell)"]])
def test_a_label_is_wrong_where_people_leave_the_question_empty_or_cannot_tell(other):
    tone = {"name": "tone", "labels": ["Warm", "Cold"], "required": False, "cannot_tell": True}
    codebook = {"name": "Two", "questions": [{"name": "news", "labels": ["Yes", "No"]}, tone]}
    project = make_project(codebook=codebook, items=130, blind_share=0.6)
    ann, blind = make_member(project, "ann"), list(project.items.filter(blind=True))
    for n, item in enumerate(blind):
        given = {"news": ["Yes"], "tone": other if n % 2 else ["Warm"]}
        save_answer(ann, item_id=item.pk, answers=given, ahead=-1)
    question = project.codebook.question("tone")
    rows = [(item.pk, question.answer(["Warm"]), 0.9) for item in project.items]
    (cut,) = draw_curve(store_predictions(project, question, "m", rows)).cuts
    assert (cut.checked, cut.error) == (len(blind), pytest.approx(0.5, abs=0.01))


@pytest.mark.parametrize("change", ["set aside", "coded again"])
def test_a_sealed_text_stays_sealed_while_it_waits_for_new_answers(change):
    project = make_weather(12, coded=12)
    model = predict(project, label=lambda item: "Rain")
    tuning = as_language_model(project, model)
    if change == "set aside":
        change_member(project.members.get(name="ann"), by=None, set_aside=True)
    else:
        code_again(project, question=project.codebook.question().name, name="Again", by=None)
    assert {one.item_id for one in select_predictions(project, model)} == tuning
    assert split.count_parts(project)["validation"] == 12 - len(tuning)


def test_a_prompt_is_tuned_on_the_answers_of_an_items_latest_round():
    project = make_project(codebook={"name": "W", "labels": ["Rain", "Sun"]}, items=3)
    team = [make_member(project, name) for name in ("ann", "ben")]
    for labels in (("Rain", "Rain"), ("Sun", "Rain")):
        if project.golds.exists():
            code_again(project, label="Rain", name="Again", by=None)
        for member, label in zip(team, labels, strict=True):
            work(member, lambda item, label=label: [label])
    split.deal(project)
    assert [*map(len, references(project)[1].values())] == [2]


def test_the_curators_desk_is_given_the_label_that_was_accepted():
    project = make_weather(2)
    question, (first, second) = project.codebook.question(), project.items.order_by("id")
    with locked(project):
        sun = store_value(project, question, question.answer(["Sun"]))
        store_model_labels(project, question.id, {first.pk: sun}, model="m")
    focus = Focus(make_member(project, "cleo", "curator"), question)
    cases = describe_cases(focus, [first.pk, second.pk])
    assert [(one["model_labelled"], one["gold"]) for one in cases] == [
        (["Sun"], None),
        (None, None),
    ]
