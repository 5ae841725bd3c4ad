"""Each question with labels has its own models, suggestions and predictions."""

import pytest
from django.core.management import call_command

from annotation.answers.saves import save_answer
from annotation.errors import InputError
from annotation.models import Suggestion
from annotation.work.hands import next_items
from classifier.learn import embeddings
from classifier.models import Prediction
from classifier.predictions.reader import predictions_of
from classifier.predictions.sources import find_models
from classifier.raters import versions
from classifier.training.new_version import train_project
from tests.classifier.corpus import catch_up_models, options_of, topic_of
from tests.classifier.learn.test_network import tiny_model
from tests.classifier.news import (
    API,
    PAGES,
    answer_blind,
    answers_for,
    give_gold,
    news_project,
    revise,
    when_done,
)
from tests.factories import api_client, make_member, signed_in

pytestmark = pytest.mark.django_db


def test_each_question_learns_from_its_own_items_and_follows_its_filter():
    project = news_project()
    catch_up_models()
    outdoors, topic = (options_of(project, name).active for name in ("outdoors", "topic"))
    assert (outdoors.name, outdoors.example_count) == ("Intercoder v1", 90)
    # Of 60 outdoor items, 8 are "cannot tell".
    assert (topic.name, topic.example_count, project.predictors.count()) == ("Intercoder v1", 52, 2)
    assert project.jobs.filter(kind="train").count() == 1

    items = project.items.in_bulk()
    asked = {id for id, item in items.items() if topic_of(item) != "Money"}
    made = predictions_of(project, find_models(project), list(items))
    assert {id for id in made if topic.question in made[id]} == asked
    suggested = Suggestion.objects.filter(question=topic.question)
    assert set(suggested.values_list("item", flat=True)) == asked
    assert not Prediction.objects.filter(value__key="?").exists()

    member = make_member(project, "ann")
    hand = next_items(member, ahead=10)
    for served in hand:
        item = items[served["item"]["id"]]
        if item.blind:
            assert served["suggestion"] is None
        else:
            assert served["suggestion"]["questions"].keys() == answers_for(item).keys()
    plain = next(items[one["item"]["id"]] for one in hand if one["suggestion"])
    save_answer(member, item_id=plain.pk, answers=answers_for(plain))
    assert member.assignments.get(item=plain).assisted


def test_a_new_source_for_the_filter_changes_where_the_dependent_is_suggested():
    project = news_project()
    catch_up_models()
    client = api_client(make_member(project, "ada", "admin"))
    rows = [{"item": item.pk, "labels": ["No"]} for item in project.items]
    sent = {"name": "Indoors", "predictions": rows}
    assert "outdoors, topic" in client.post(f"{API}models/", sent).json()["message"]
    model = client.post(f"{API}models/?question=outdoors", sent).json()
    assert model["question"] == "outdoors"
    address = f"{API}models/status/?question="
    assert client.patch(address + "topic", {"outside_source": model["id"]}).status_code == 400
    client.patch(address + "outdoors", {"outside_source": model["id"]})
    catch_up_models()
    assert set(Suggestion.objects.values_list("question", "source")) == {(1, "Indoors")}


@pytest.mark.only_on_sqlite
def test_only_a_question_whose_gold_grew_is_retrained_and_a_retired_one_stops():
    project = news_project(gold=60)
    catch_up_models()
    rest = list(project.items.order_by("id")[60:])
    give_gold(project, [one for one in rest if topic_of(one) == "Money"][:10], answers_for)
    catch_up_models()
    assert sorted(project.predictors.values_list("question", "number")) == [(1, 1), (1, 2), (2, 1)]

    revise(project, lambda edited: edited["questions"][1].update(retired=True))
    give_gold(project, rest, lambda item: {"outdoors": answers_for(item)["outdoors"]})
    catch_up_models()
    assert project.predictors.filter(question=2).count() == 1
    assert options_of(project, "outdoors").active.example_count == 150
    with pytest.raises(InputError, match="is retired, so it has no model"):
        call_command("train", "study", question="topic")


def test_a_version_is_replaced_once_gold_that_it_learnt_reads_cannot_tell():
    project = news_project()
    catch_up_models()
    unclear = {"outdoors": ["Yes"], "topic": ["(cannot tell)"]}
    give_gold(project, [project.items.get(key="0")], lambda item: unclear)
    catch_up_models()
    assert options_of(project, "topic").active.example_count == 51
    assert project.predictors.count() == 3


def test_all_questions_embed_each_text_once(tmp_path, monkeypatch):
    for name, data in tiny_model().items():
        (tmp_path / name).write_bytes(data)
    monkeypatch.setenv(embeddings.SETTING, str(tmp_path))
    texts, original = [], embeddings.Embedder._vectors

    def counted(self, example):
        texts.append(example.text)
        return original(self, example)

    monkeypatch.setattr(embeddings.Embedder, "_vectors", counted)
    assert len(train_project(news_project(items=45, gold=30))) == 2
    assert len(texts) == len(set(texts)) >= 45


def test_options_are_set_for_one_question_or_for_all():
    project = news_project()
    catch_up_models()
    client = api_client(admin := make_member(project, "ada", "admin"))

    def suggesting(address, **changes):
        client.patch(f"{API}models/status/{address}", changes)
        catch_up_models()
        status = client.get(f"{API}models/status/").json()["questions"]
        stored = set(Suggestion.objects.values_list("question", flat=True))
        return [name for name, one in status.items() if one["suggest"]], stored

    assert suggesting("?question=outdoors", suggest=False) == (["topic"], {2})
    # Saving the form for all questions leaves alone what differs between them.
    signed_in(admin).post(f"{PAGES}options/", {"source": "off", "order": "informative"})
    assert suggesting("") == (["topic"], {2})
    assert options_of(project, "topic").order == "informative"
    assert suggesting("", suggest=False) == ([], set())
    revise(
        project, lambda edited: edited["questions"].append({"name": "new", "labels": ["A", "B"]})
    )
    assert not options_of(project, "new").suggest


def test_the_order_follows_the_models_of_all_questions_that_an_item_is_asked():
    project = news_project(blind_share=0)
    catch_up_models()
    sport, weather, money = (project.items.get(key=key) for key in ("120", "122", "121"))
    Prediction.objects.update(priority=0.1)
    for item, question, priority in [(sport, 2, 0.9), (weather, 1, 0.5), (money, 2, 1)]:
        item.predictions.filter(predictor__question=question).update(priority=priority)
    money.predictions.filter(predictor__question=1).update(priority=0)
    versions.change_options(make_member(project, "ada", "admin"), order="informative")
    catch_up_models()
    waiting = list(project.items.filter(vacancies__gt=0).order_by("rank"))
    assert (waiting[:2], waiting[-1]) == ([sport, weather], money)


def test_an_outside_model_needs_predictions_only_where_a_question_is_asked():
    project = news_project(gold=0)
    answer_blind(project)
    client = api_client(make_member(project, "ada", "admin"))
    client.patch(f"{API}models/status/", {"retrain": False})
    given = {item.pk: answers_for(item) for item in project.items}
    for name in ("outdoors", "topic"):
        rows = [{"item": id, "labels": one[name]} for id, one in given.items() if name in one]
        model = client.post(
            f"{API}models/?question={name}", {"name": "LLM", "predictions": rows}
        ).json()
    client.patch(f"{API}models/status/", {"outside_source": model["id"]})
    found = when_done(client, f"{API}prevalence/?question=topic&model={model['id']}").json()
    # Of the 50 items on the weather, it cannot tell 13.
    assert [one["raw_count"] for one in found["groups"][0]["labels"]] == [50, 37]
    assert [Suggestion.objects.filter(question=id).count() for id in (1, 2)] == [150, 87]
