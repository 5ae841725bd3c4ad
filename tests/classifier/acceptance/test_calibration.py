"""Which answers a curve rests on, and when there is a reason in its place."""

import pytest

from annotation.errors import InputError
from annotation.formats import Source
from annotation.items.additions import add_items
from classifier.acceptance.curves import draw_curve
from classifier.acceptance.sample import read_sample
from classifier.llm import split
from classifier.models import Intake, ModelOptions
from classifier.predictions import prediction_rows
from classifier.predictions.prediction_rows import NewPrediction
from tests.classifier.acceptance.study import (
    accept,
    answer_sample,
    checked_project,
    is_sure,
    load_model,
)
from tests.classifier.corpus import topic_items, topic_of, topic_project
from transfer.loading.loads import load_files

pytestmark = pytest.mark.django_db


def test_the_curve_gives_error_and_work_at_each_threshold():
    project, model = checked_project()
    curve = draw_curve(model)
    blind, rest = (list(project.items.filter(blind=side)) for side in (True, False))
    sure, everything = curve.cuts
    assert (sure.threshold, sure.error, sure.calibrated) == (0.9, 0, 1)
    assert (sure.accepted, sure.checked) == (sum(map(is_sure, rest)), sum(map(is_sure, blind)))
    assert everything.error == pytest.approx(1 - sure.checked / len(blind))
    assert curve.describe(everything)["left"] == 0
    assert curve.choose(max_error=0.1) == sure
    assert curve.choose(max_error=0.3, of="corpus") == everything
    with pytest.raises(InputError, match="No threshold can promise"):
        curve.choose(max_error=0.001)


def test_a_model_without_confidences_goes_by_agreement_with_the_built_in_one():
    project = topic_project(300, gold=0, blind_share=0.5)
    answer_sample(project)
    model, question = load_model(project, confident=False), project.codebook.question()
    assert [cut.threshold for cut in draw_curve(model).cuts] == [0]
    version = project.predictors.create(number=1, name="Intercoder v1", ready=True)
    made = [NewPrediction(i.pk, question.answer([topic_of(i)]), 0.8) for i in project.items.all()]
    prediction_rows.store(project, version, made)
    ModelOptions.objects.create(project=project, active=version)
    assert accept(model).cut["threshold"] == 0.8
    assert all(is_sure(i) == (i.state == "model") for i in project.items.filter(blind=False))


def test_imported_answers_count_only_if_they_are_said_to_be_a_random_sample():
    project = topic_project(300, gold=0)
    model = load_model(project)
    rows = "".join(f"{i.key},Ana,{topic_of(i)}\n" for i in project.items.order_by("id")[:100])
    load_files(project, [Source("a.csv", f"item,annotator,label\n{rows}".encode())])
    assert "Too few items are checked" in draw_curve(model).reason
    assert draw_curve(model, imported=True).cuts[0].checked == 75


def test_a_load_that_the_sample_has_not_reached_stays_with_people():
    project, _ = checked_project()
    Intake.objects.create(project=project, last_item_id=(last := project.last_item_id))
    add_items(project, topic_items(100, start=300))
    model = load_model(project)
    assert draw_curve(model).unreached == project.items.filter(id__gt=last, blind=False).count()
    accept(model)
    assert not project.items.filter(id__gt=last, state="model").exists()


def test_items_that_shaped_a_prompt_do_not_count():
    project, model = checked_project()
    before = read_sample(model, None, imported=False).checked.text
    split.deal(project)
    model.is_language_model = True
    sealed = project.split_texts.filter(sealed=True).values_list("fingerprint", flat=True)
    after = read_sample(model, None, imported=False).checked.text
    assert set(after) == set(sealed) < set(before)
    assert draw_curve(model).checked == after.size


def test_the_rest_of_the_blind_sample_is_still_served():
    project = topic_project(300, gold=0, blind_share=0.5)
    answer_sample(project, items=project.items.filter(blind=True).order_by("rank")[:60])
    waiting = project.items.filter(blind=True, answer_count=0)
    accept(load_model(project), 1)
    assert set(project.items.filter(vacancies__gt=0)) == set(waiting)
    assert {item.state for item in waiting} == {"open"}
