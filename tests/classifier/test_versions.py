from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.answers.saves import save_answer
from annotation.items.additions import NewItem, add_items
from annotation.jobs.runner import catch_up
from annotation.models import Assignment, Suggestion
from annotation.rounds.recoding import code_again
from annotation.work.hands import next_items
from classifier.evaluation.jobs import compare_all
from classifier.learn import Example
from classifier.predictions import jobs as prediction_jobs
from classifier.raters import versions
from classifier.training import jobs as training_jobs
from classifier.training.takeover import reason_to_keep
from tests.classifier.acceptance.study import answer_sample
from tests.classifier.corpus import (
    TOPICS,
    answer_blind,
    catch_up_models,
    give_gold,
    options_of,
    topic_items,
    topic_of,
    topic_project,
    train_one,
)
from tests.factories import answer, api_client, make_member

pytestmark = pytest.mark.django_db
MODELS = "/api/v1/projects/study/models/"


def scores(client, model):
    client.get(f"{MODELS}{model.pk}/")
    catch_up(model.project.jobs.filter(kind="compare"))
    found = client.get(f"{MODELS}{model.pk}/").json()
    assert not found["updating"]
    return found


def test_a_clearly_worse_version_is_passed_over():
    question = topic_project(items=3, gold=0).codebook.question()
    gold = [question.answer([TOPICS[n % 3]]) for n in range(90)]

    examples = [Example(f"Text {n}") for n in range(90)]

    def reason(wrong):
        new = [gold[n - 1] if n < wrong else gold[n] for n in range(90)]
        return reason_to_keep(question, "v1", gold=gold, old=gold, new=new, examples=examples)

    assert reason(0) == reason(1) == ""
    assert "0.67 against 1.00" in reason(30)


@pytest.mark.only_on_sqlite
def test_a_version_that_learnt_from_bad_assisted_gold_does_not_take_over():
    project = topic_project(items=400, gold=45, per_item=1, blind_share=0)
    first = train_one(project)
    rest = project.items.filter(golds__value=None)
    answer_sample(project, lambda item: {"label": TOPICS[(int(item.key) + 1) % 3]}, rest)
    Assignment.objects.update(assisted=True)
    second = train_one(project)
    assert second.rejection
    assert options_of(project).active == first
    assert set(Suggestion.objects.values_list("source", flat=True)) == {first.name}


def test_an_admin_goes_back_and_only_two_versions_keep_predictions():
    project = topic_project(items=90, gold=45)
    first, second, third = (train_one(project) for _ in range(3))
    assert [one.predictions.count() for one in (first, second, third)] == [0, 90, 90]

    address = f"{MODELS}{first.pk}/use/"
    assert api_client(make_member(project, "cat", "curator")).post(address).status_code == 403
    assert api_client(make_member(project, "ada", "admin")).post(address).status_code == 200
    compare_all(project)
    first.refresh_from_db()
    assert (first.prediction_count, first.comparison["gold"]["items"]) == (0, 45)
    catch_up_models()
    assert first.predictions.count() == 90
    assert set(Suggestion.objects.values_list("source", flat=True)) == {first.name}


def test_old_versions_keep_their_scores_but_not_their_weights(monkeypatch):
    monkeypatch.setattr(versions, "KEPT_VERSIONS", 2)
    project = topic_project(items=45, gold=45)
    first, *_ = (train_one(project) for _ in range(3))
    first.refresh_from_db()
    assert first.comparison["gold"]["items"] == 45
    assert not first.weights.exists()
    reply = api_client(make_member(project, "ada", "admin")).post(f"{MODELS}{first.pk}/use/")
    assert reply.status_code == 400


def test_a_large_corpus_is_labelled_in_parts(monkeypatch):
    monkeypatch.setattr(training_jobs, "BLOCK_SIZE", 1_000)
    project = topic_project(items=2_200, blind_share=0)
    catch_up(project.jobs.exclude(kind="label"))
    assert options_of(project).active.prediction_count == 60 + training_jobs.FRONT_SIZE
    assert project.jobs.filter(kind="label").count() > 1
    catch_up_models()
    assert options_of(project).active.prediction_count == 2_200


def test_a_job_that_has_loaded_the_model_goes_on_to_blocks_that_nobody_has(monkeypatch):
    monkeypatch.setattr(training_jobs, "BLOCK_SIZE", 20)
    monkeypatch.setattr(prediction_jobs, "ITEMS_FOR_AN_EXAMPLE", 1)
    project = topic_project(items=45, gold=45)
    version = train_one(project)
    add_items(project, topic_items(120, start=45))
    # Only the blocks are left to do, with no item that is served next.
    project.items.update(vacancies=0)
    training_jobs.want_labelling(project, [version])
    first, taken, *others = project.jobs.filter(kind="label").order_by("id")
    project.jobs.filter(pk=taken.pk).update(leased_until=timezone.now() + timedelta(hours=1))
    catch_up(project.jobs.filter(pk=first.pk))
    version.refresh_from_db()
    left = training_jobs.unlabelled_blocks(project, version)
    # Its 45 examples are worth two more blocks.
    assert taken.arguments["block"] in left and first.arguments["block"] not in left
    assert len(left) == 1 + len(others) - 2


def test_an_item_is_not_predicted_from_its_own_gold_or_a_duplicate():
    project = topic_project(items=90, gold=90)
    text = "Goal, striker, stadium, coach and zyzzyva quux."
    add_items(project, [NewItem(str(900 + 3 * n), text) for n in range(9)])
    copies = project.items.filter(text=text)
    give_gold(project, copies[:8], lambda item: "Weather")
    version = train_one(project)
    sport = project.values.get(key=str(project.codebook.question().find("Sport").id))
    assert {one.value for one in version.predictions.filter(item__in=copies)} == {sport}
    for suggestion in Suggestion.objects.filter(item__in=copies):
        assert not copies.filter(id__in=suggestion.examples).exists()


def test_an_outside_model_is_measured_beside_the_ceiling_and_can_suggest():
    project = topic_project(gold=0)
    blind = answer_blind(project)
    client = api_client(make_member(project, "ada", "admin"))
    rows = [{"item": item.pk, "labels": [topic_of(item)]} for item in project.items]
    model_id = client.post(MODELS, {"name": "An LLM", "predictions": rows}).json()["id"]
    found = scores(client, project.predictors.get(pk=model_id))

    slips = sum(int(item.key) % 7 == 0 for item in blind) / len(blind)
    ceiling = found["comparison"]["ceiling"]
    level = ceiling["levels"]["label"]
    assert (found["comparison"]["basis"], ceiling["items"]) == ("blind", len(blind))
    assert level["humans"]["percent"]["value"] == pytest.approx(1 - slips)
    assert level["model"]["percent"]["value"] == pytest.approx(1 - slips / 2)
    gap = level["gap"]["alpha"]
    assert gap["value"] == pytest.approx(
        level["model"]["alpha"]["value"] - level["humans"]["alpha"]["value"]
    )
    assert gap["low"] < gap["value"] < gap["high"]
    by_name = {one["name"]: one["figures"]["levels"]["label"] for one in found["annotators"]}
    assert by_name["ann"]["model"]["percent"]["value"] == 1
    assert by_name["ben"]["others"]["percent"]["value"] == pytest.approx(1 - slips)
    assert set(project.members.values_list("name", flat=True)) == {"ann", "ben", "ada"}

    client.patch(f"{MODELS}status/", {"outside_source": model_id})
    catch_up_models()
    assert Suggestion.objects.filter(source="An LLM").count() == 150
    assert client.delete(f"{MODELS}{model_id}/").status_code == 204
    catch_up_models()
    assert not Suggestion.objects.filter(source="An LLM").exists()
    assert not project.predictors.filter(number=None).exists()


@pytest.mark.only_on_sqlite
def test_the_ceiling_is_the_dashboards_after_coding_again():
    project = topic_project(items=50, gold=0)
    blind = answer_blind(project)
    admin = make_member(project, "ada", "admin")
    code_again(project, label="Sport", name="", by=admin)
    for member in project.members.filter(name__in=["ann", "ben"]):
        while served := next_items(member):
            save_answer(member, item_id=served[0]["item"]["id"], labels=["Sport"])
    assert project.items.filter(assignments__round=1, assignments__status="answered").exists()
    client, version = api_client(admin), train_one(project)
    ceiling = scores(client, version)["comparison"]["ceiling"]
    catch_up()
    report = client.get("/api/v1/projects/study/report/").json()
    assert ceiling["items"] == len(blind)
    assert ceiling["levels"]["label"]["humans"]["alpha"] == pytest.approx(report["alpha"])


def test_bad_outside_predictions_store_nothing():
    project = topic_project(items=3, gold=0)
    good, bad = ({"item": item.pk, "labels": ["Sport"]} for item in project.items[:2])
    client = api_client(make_member(project, "ada", "admin"))
    reply = client.post(MODELS, {"name": "x", "predictions": [good, bad | {"labels": ["Sprot"]}]})
    assert reply.status_code == 400
    assert "Prediction 2" in reply.json()["message"]
    assert not project.predictors.exists()


def test_versions_are_scored_on_later_items():
    project = topic_project(items=150, gold=120)
    client = api_client(make_member(project, "ada", "admin"))
    client.patch(f"{MODELS}status/", {"retrain": False})
    version = train_one(project)
    catch_up_models()
    give_gold(project, project.items.filter(golds__value=None))
    found = scores(client, version)
    assert found["comparison"]["later"]["items"] == 30
    assert (found["forward_test"]["examples"], found["forward_test"]["items"]) == (96, 24)


def test_suggestions_can_be_turned_off():
    project = topic_project()
    catch_up_models()
    api_client(make_member(project, "ada", "admin")).patch(f"{MODELS}status/", {"suggest": False})
    catch_up_models()
    train_one(project)
    assert not Suggestion.objects.exists()


def test_curators_get_precedents_and_suspects():
    project = topic_project(items=150, gold=0)
    plain = list(project.items.filter(blind=False))
    give_gold(project, plain[1:])
    give_gold(project, plain[:1], lambda item: TOPICS[(int(item.key) + 1) % 3])
    catch_up_models()
    assert project.suspects.order_by("-score").first().item == plain[0]

    disputed = project.items.filter(blind=True).first()
    for member, label in zip([make_member(project, name) for name in "ab"], TOPICS, strict=False):
        answer(member, disputed, label)
    catch_up_models()
    assert project.predictors.count() == 1
    assert topic_of(disputed.precedents.order_by("-score").first().other) == topic_of(disputed)
