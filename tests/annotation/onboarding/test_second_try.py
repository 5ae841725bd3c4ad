"""A second try at the training round."""

import pytest

from tests.annotation.onboarding.test_onboarding import API, Study
from tests.factories import api_client

pytestmark = pytest.mark.django_db


def take_round(study, label):
    """Answer every training item alike, and return their ids."""
    ids = []
    while (served := study.next()) and served["training"]:
        ids.append(served["item"]["id"])
        study.send(label)
    return set(ids)


def train_again(study):
    assert study.admin.put(f"{API}training/results/{study.ann.pk}/", {"state": "due"}).data


@pytest.mark.also_on_postgresql
def test_each_try_takes_unseen_gold_for_as_long_as_there_is_any():
    study = Study(gold=5, pass_mark=60)
    study.add(count=2)
    first = take_round(study, "Wealth")
    train_again(study)
    train_again(study)
    known = {"item": min(first), "labels": ["Power"]}
    assert study.api.post(f"{API}answers/", known).status_code == 400
    second = take_round(study, "Wealth")
    assert len(second) == 2 and not first & second
    assert study.result()["state"] == "failed"

    train_again(study)
    third = take_round(study, "Power")
    assert len(third - first - second) == len(third & first) == 1
    assert study.result()["training"] == {"right": 2, "answered": 2}
    assert study.result()["state"] == "passed"
    # The round stays as it was for the others, and no answer to it counts.
    bob = api_client(study.project.members.get(name="bob"))
    assert bob.post(f"{API}next/").data["item"]["id"] in first
    assert set(study.project.items.filter(public=True).values_list("id", flat=True)) == first
    assert not study.project.items.filter(answer_count__gt=0).exists()
    assert all(one.exposed for one in study.ann.assignments.filter(item__in=second))


def test_without_other_gold_the_same_items_come_again():
    study = Study(gold=2, pass_mark=60)
    study.add(count=2)
    first = take_round(study, "Wealth")
    train_again(study)
    assert take_round(study, "Power") == first
