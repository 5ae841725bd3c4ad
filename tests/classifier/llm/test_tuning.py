"""The split, and what may be read of each part."""

import numpy as np
import pytest

from annotation.items.additions import NewItem, add_items
from annotation.models import Assignment
from classifier.llm import provenance, split
from classifier.llm.differences import paired_difference
from tests.classifier.llm.stand_in import completion
from tests.classifier.llm.study import llm, make_weather, predictions, weather_texts
from tests.factories import answer, api_client, make_member, make_project, signed_in

API = "/api/v1/projects/study/llm/"


def parts(project):
    split.deal(project)
    return [set(split.items_of(project, part)) for part in ("tuning", "validation")]


def always_sun(call):
    return completion({"reason": f"Secret reason about {call.text}", "label": "Sun"})


@pytest.mark.django_db
def test_a_text_gets_its_part_once_with_its_copies_and_its_document():
    items = [
        NewItem(str(n), text, document=f"d{n // 2}") for n, text in enumerate(weather_texts(36))
    ]
    project = make_weather(items, coded=24)
    tuning, sealed = parts(project)
    assert (len(tuning), len(sealed)) == (8, 16)
    assert not {item.document_id for item in tuning} & {item.document_id for item in sealed}

    add_items(project, [NewItem(f"copy {item.key}", item.text) for item in sealed])
    ann = project.members.get()
    for item in project.items.filter(answer_count=0):
        answer(ann, item, "Sun")
    later_tuning, later_sealed = parts(project)
    assert (len(later_tuning), len(later_sealed)) == (12, 24 + 16)
    assert tuning < later_tuning
    assert not {item.text for item in later_tuning} & {item.text for item in later_sealed}


@pytest.mark.django_db
def test_errors_and_comparisons_read_the_tuning_part_alone(server):
    project = make_weather(30, coded=30)
    tuning, _ = parts(project)
    llm()
    server.respond = always_sun
    printed = llm("--model", "large")
    good, bad = project.prompts.order_by("id")
    admin = make_member(project, "ada", "admin")
    api, rainy = api_client(admin), {item.pk for item in tuning if "rain" in item.text}

    errors = api.get(f"{API}prompts/{bad.pk}/errors/").data
    assert {row["item"] for row in errors["items"]} == rainy
    assert errors["items"][0]["people"] == {"label": [["Rain"]]}
    assert errors["items"][0]["replies"][0]["differs_on"] == ["label"]
    assert errors["items"][0]["replies"][0]["reason"].startswith("Secret reason")
    assert set(Assignment.objects.filter(member=admin).values_list("item", flat=True)) == rainy

    compared = api.get(f"{API}prompts/{good.pk}/compare/", {"other": bad.pk}).data
    (score,) = compared["scores"]
    assert (score["items"], score["agreement"], score["better_on"]) == (10, 1, len(rainy))
    gap = score["difference"]
    assert gap["low"] < gap["value"] == len(rainy) / 10 < gap["high"]
    assert {row["item"] for row in compared["items"]} == rainy
    assert api.get(API).data["scored_on_sealed"] == ["gpt v1", "gpt v2"]
    assert "agreement" not in printed
    assert '"gpt" will stand for gpt v2. "gpt v1" keeps its labels.' in printed


@pytest.mark.django_db
def test_no_side_door_shows_a_sealed_item_with_the_models_reason_or_error(server):
    server.respond = always_sun
    project = make_weather(9, coded=6)
    llm()
    # It is sealed from the moment that someone codes it, after the model gave its reason.
    late = project.items.filter(answer_count=0).first()
    answer(project.members.get(), late, "Rain")
    model = project.predictors.get(name="gpt")
    sealed = list(project.items.filter(provenance.is_sealed(model)))
    assert late in sealed
    admin = make_member(project, "ada", "admin")
    api, pages, query = api_client(admin), signed_in(admin), {"model": model.pk}

    listed = api.get("/api/v1/projects/study/predictions/", query).content.decode()
    page = pages.get("/projects/study/models/predictions/", query).content.decode()
    exported = predictions(project)
    assert project.items.filter(answer_count=0).first().text in page
    for item in sealed:
        assert item.text not in listed + page
        assert exported[item.key]["label"] == "Sun"
        assert not exported[item.key].get("reason")
        for door in (
            pages.get(f"/projects/study/items/{item.pk}/"),
            api.get(f"/api/v1/projects/study/items/{item.pk}/"),
        ):
            assert door.status_code == 200
            assert b"Secret reason" not in door.content


@pytest.mark.parametrize(
    ("gain", "loss", "size"), [(0.02, 0.02, 1), (0.15, 0.05, 1), (0.2, 0.1, 5)]
)
def test_the_interval_of_a_difference_covers_the_truth(gain, loss, size):
    """Simulated: 60 items, in documents whose items all gain or lose together."""
    draws = np.random.default_rng(1).choice(
        [1, -1, 0], (400, 60 // size), p=[gain, loss, 1 - gain - loss]
    )
    units = [n // size for n in range(60)]
    found = [paired_difference(np.repeat(row, size).tolist(), units) for row in draws]
    assert np.mean([one.low <= gain - loss <= one.high for one in found]) >= 0.93


@pytest.mark.django_db
def test_open_items_are_hidden_until_asked_for_and_passages_earn_their_overlap(server):
    questions = [
        {"name": "when", "kind": "passages", "labels": ["Day"]},
        {"name": "count", "kind": "number"},
    ]
    project = make_project(codebook={"questions": questions}, items=weather_texts(3))
    ann, admin = make_member(project, "ann"), make_member(project, "ada", "admin")
    project.members.update(annotates=True)
    make_member(project, "bo")
    for item in project.items:
        answer(ann, item, when=[{"start": 0, "end": 6, "label": "Day"}], count=1)
    server.respond = lambda _: completion({"when": [{"quote": "On", "label": "Day"}], "count": 1})
    printed = llm(on="tuning")
    assert "when: 50.0% agreement" in printed
    assert "count: 100.0% agreement" in printed

    (item,), _ = parts(project)
    pages, url = signed_in(admin), f"/projects/study/llm/prompts/{project.prompts.get().pk}/errors/"
    assert item.text not in pages.get(url).text
    assert not admin.assignments.exists()
    assert item.text in pages.post(url).text
    assert admin.assignments.get().exposed
