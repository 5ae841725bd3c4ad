"""Nothing of a deleted item stays in a model, an embedding or a prediction."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection

from annotation.db.purge import purge
from annotation.models import Suggestion
from classifier.learn import embeddings
from classifier.models import Prediction, Vector, WeightsPiece
from classifier.training import new_version, weights
from tests.classifier.corpus import (
    catch_up_models,
    give_gold,
    options_of,
    topic_items,
    topic_project,
    train_one,
)
from tests.classifier.learn.test_network import tiny_model
from tests.transfer.loading.helpers import load
from transfer.loading.rollback import undo

pytestmark = pytest.mark.django_db
SECRETS = "item,text,label\n" + "".join(f"s{n},Zyzzyva number {n},Sport\n" for n in range(9))


@pytest.fixture(autouse=True)
def embedding_model(tmp_path, monkeypatch):
    for name, data in tiny_model().items():
        (tmp_path / name).write_bytes(data)
    monkeypatch.setenv(embeddings.SETTING, str(tmp_path))


def is_in_a_model(word=b"Zyzzyva"):
    return any(word in bytes(data) for data in WeightsPiece.objects.values_list("data", flat=True))


def vector_keys():
    return set(Vector.objects.values_list("key", flat=True))


@pytest.mark.only_on_sqlite
def test_an_undone_load_is_gone_at_once_and_the_version_before_it_returns():
    project = topic_project(items=90, gold=45)
    before, keys = train_one(project), vector_keys()
    upload = load(project, SECRETS)
    during = train_one(project)
    assert is_in_a_model()
    assert len(vector_keys()) == len(keys) + 9

    undo(upload, None)
    assert not is_in_a_model()
    assert vector_keys() == keys
    assert not during.examples.exists()
    assert not during.predictions.exists()
    assert options_of(project).active == before
    catch_up_models()
    assert (project.predictors.count(), options_of(project).active.example_count) == (3, 45)
    assert during.name not in Suggestion.objects.values_list("source", flat=True)


def test_it_is_gone_from_every_version_though_none_can_be_trained_again():
    project = topic_project(items=0, gold=0)
    upload = load(project, SECRETS)
    for _ in range(3):
        train_one(project)
    undo(upload, None)
    assert not WeightsPiece.objects.exists()
    catch_up_models()
    assert not Prediction.objects.exists()
    assert options_of(project).active is None


def test_a_text_that_was_only_the_context_of_an_example_is_gone():
    project = topic_project([item._replace(document="talk") for item in topic_items(6)], gold=0)
    give_gold(project, project.items)
    upload = load(project, "item,document,text\n7,talk,Zyzzyva follows\n")
    train_one(project)
    assert is_in_a_model()
    undo(upload, None)
    assert not is_in_a_model()


@pytest.mark.parametrize(
    ("module", "step"),
    [(new_version, "train"), (weights, "save_model"), (new_version, "_label_checked")],
)
@pytest.mark.only_on_sqlite
def test_a_training_under_way_starts_again(monkeypatch, module, step):
    project = topic_project(items=45, gold=45)
    train_one(project)
    keys, uploads, original = vector_keys(), [load(project, SECRETS)], getattr(module, step)

    def overtaken(*arguments, **options):
        if uploads:
            undo(uploads.pop(), None)
        return original(*arguments, **options)

    monkeypatch.setattr(module, step, overtaken)
    assert train_one(project).example_count == 45
    assert not is_in_a_model()
    assert vector_keys() == keys


def test_an_upgrade_erases_what_earlier_deletions_left_in_models():
    project = topic_project(items=45, gold=45)
    clean = train_one(project)
    load(project, SECRETS)
    train_one(project)
    purge(project.items.filter(key__startswith="s"))
    assert is_in_a_model()
    migration = import_module("classifier.migrations.0003_check_stored_versions")
    migration.check_versions(apps, connection.schema_editor())
    assert not is_in_a_model()
    assert vector_keys() == set()
    assert project.predictors.get(stored=True, beats_base_rates=True) == clean
