"""A project's thorough model: asking, following, stopping, taking over, restoring and erasing."""

import io
from dataclasses import replace

import pytest
from django.core.management import call_command
from django.db import connection

from annotation.errors import InputError
from annotation.models import Job, Suggestion
from classifier.learn import thorough
from classifier.models import FineTuning, NetworkPiece
from classifier.production.downloads import versions_to_export
from classifier.raters import versions
from classifier.thorough import run, tunings
from classifier.training import jobs, new_version, takeover
from tests.classifier import news
from tests.classifier.corpus import catch_up_models, give_gold, options_of, topic_project, train_one
from tests.classifier.test_deletion import SECRETS
from tests.factories import api_client, make_member, signed_in
from tests.transfer.loading.helpers import load
from transfer.archive import tables
from transfer.archive.archive_loader import unpack
from transfer.archive.archive_writer import pack
from transfer.loading.rollback import undo

pytestmark = pytest.mark.django_db
PAGE, API = "/projects/study/models/thorough/", "/api/v1/projects/study/models/thorough/"


class Killed(BaseException):
    pass


@pytest.fixture
def project(recipe, monkeypatch):
    monkeypatch.setattr(thorough, "default_recipe", lambda *_, **__: replace(recipe, folds=2))
    monkeypatch.setattr(run, "REPORT_SECONDS", 0)
    monkeypatch.setattr("classifier.thorough.announcement.NICENESS", 0)
    return topic_project(items=75, gold=45)


@pytest.fixture
def thorough_wins(monkeypatch):
    """Both kinds get this corpus right, so the quick one's answers are spoilt for the contest."""

    def contest(question, old_name, *, old, new, must_win, **others):
        if must_win and "thorough" in old_name:
            new = new[1:] + new[:1]
        elif must_win:
            old = old[1:] + old[:1]
        return takeover.reason_to_keep(
            question, old_name, old=old, new=new, must_win=must_win, **others
        )

    monkeypatch.setattr(new_version, "reason_to_keep", contest)


def at_step(monkeypatch, wanted, act, *, after=3):
    """Act once, a few reports into the step. Return the list of all the reports."""
    reports, original = [], run._Report.__call__

    def report(self, step, share):
        reports.append((step, share))
        if wanted in step and sum(wanted in one for one, _ in reports) == after:
            act()
        original(self, step, share)

    monkeypatch.setattr(run._Report, "__call__", report)
    return reports


def revise(project, edit):
    news.revise(project, edit)
    catch_up_models()


def trained(project):
    tunings.open_tunings(project, [project.codebook.question()], None)
    catch_up_models()
    return versions.latest_thorough(project, project.codebook.question())


@pytest.mark.only_on_sqlite
def test_a_curator_follows_a_training_and_a_tie_leaves_the_quick_model(project, monkeypatch):
    curator = make_member(project, "cat", "curator")
    client, browser, seen = api_client(curator), signed_in(curator), []
    assert "Training on 45 gold items takes about 1 minute" in browser.get(PAGE).text
    assert client.get(API).json()["estimate"]["training_seconds"] > 0
    assert client.post(API).json()["state"] == "waiting"
    browser.post(f"{PAGE}train/")
    assert FineTuning.objects.count() == 1

    at_step(monkeypatch, "2 of 2", lambda: seen.extend([client.get(API).json(), browser.get(PAGE)]))
    catch_up_models()
    assert (seen[0]["state"], seen[0]["step"]) == ("training", "Fine-tuning network 2 of 2")
    assert 0.4 < seen[0]["progress"] < 0.7
    assert "Intercoder v1 is in use" in seen[1].text and "Cancel training" in seen[1].text
    found = client.get(API).json()
    assert (found["state"], found["in_use"], found["version"]["encoder"]) == ("done", False, "tiny")
    assert "1.000 for Intercoder v1 on the same 45" in found["notice"]
    assert options_of(project).active.name == "Intercoder v1"


def test_the_better_model_serves_and_is_trained_again_after_large_growth(
    project, thorough_wins, monkeypatch
):
    monkeypatch.setattr(jobs, "THOROUGH_TURN", 20)
    first = trained(project)
    assert options_of(project).active == first
    assert first.predictions.exclude(neighbours="").count() == 75
    assert set(Suggestion.objects.values_list("source", flat=True)) == {first.name}

    give_gold(project, project.items.filter(golds__value=None)[:10])
    catch_up_models()
    assert first.name in versions.latest_quick(project, first.asked).rejection
    assert (options_of(project).active, FineTuning.objects.count()) == (first, 1)
    revise(project, lambda edited: edited.update(guidelines="Read twice."))
    assert options_of(project).active == first

    monkeypatch.setattr(tunings, "LEAST_GROWTH", 20)
    give_gold(project, project.items.filter(golds__value=None))
    catch_up_models()
    active = options_of(project).active
    assert (active.encoder, active.example_count) == ("tiny", 75)
    # The first one's networks go once the second has labelled its items, and SQLite's file shrinks.
    versions.drop_unused(project)
    assert set(NetworkPiece.objects.values_list("tuning__version", flat=True)) == {active.pk}
    assert Job.objects.filter(kind="empty_log").exists() == (connection.vendor == "sqlite")

    revise(project, lambda edited: edited["labels"].append({"name": "Art"}))
    assert not options_of(project).active.is_thorough
    assert "labels have changed" in signed_in(make_member(project, "cat", "curator")).get(PAGE).text


@pytest.mark.parametrize("step", ["2 of 2", "Blending"])
@pytest.mark.only_on_sqlite
def test_a_cancelled_training_leaves_nothing(project, monkeypatch, step):
    curator = make_member(project, "cat", "curator")
    at_step(monkeypatch, step, lambda: api_client(curator).delete(API), after=2)
    assert trained(project) is None
    assert api_client(curator).get(API).json()["state"] == "cancelled"
    assert not NetworkPiece.objects.exists()
    assert (
        "No training was under way" in signed_in(curator).post(f"{PAGE}cancel/", follow=True).text
    )


@pytest.mark.only_on_sqlite
def test_a_killed_command_goes_on_with_the_gold_that_it_began_with(project, monkeypatch, capsys):
    def kill():
        raise Killed

    monkeypatch.setattr("classifier.learn.thorough.tuning.SAVE_SECONDS", 0)
    reports = at_step(monkeypatch, "2 of 2", kill, after=6)
    with pytest.raises(Killed):
        call_command("train", "study", model="thorough")
    assert "takes about 1 minute" in capsys.readouterr().err
    killed_at, count = reports[-1][1], len(reports)
    give_gold(project, project.items.filter(golds__value=None)[:3])
    call_command("train", "study", model="thorough")
    assert "Trained Intercoder v2 thorough on 45 gold items" in capsys.readouterr().out
    assert next(share for step, share in reports[count:] if "network" in step) == killed_at
    assert not NetworkPiece.objects.filter(name__contains="step").exists()


@pytest.mark.only_on_sqlite
def test_a_training_that_cannot_succeed_says_why_and_ends(project, monkeypatch):
    client = api_client(make_member(project, "cat", "curator"))
    client.post(API)
    FineTuning.objects.update(attempts=run.MAX_ATTEMPTS)
    catch_up_models()
    assert "memory runs out" in client.get(API).json()["error"]
    monkeypatch.setattr(thorough, "default_recipe", lambda *_, **__: thorough.Recipe(("no such",)))
    client.post(API)
    catch_up_models()
    found = client.get(API).json()
    assert found["state"] == "failed" and 'no folder "no such"' in found["error"]


def test_networks_forget_deleted_texts_even_while_they_learn(project, thorough_wins, monkeypatch):
    upload = load(project, SECRETS)
    assert trained(project).example_count == 54
    undo(upload, None)
    assert not NetworkPiece.objects.exists()

    upload = load(project, SECRETS)
    at_step(monkeypatch, "2 of 2", lambda: undo(upload, None))
    version = trained(project)
    assert version.example_count == 45
    assert set(NetworkPiece.objects.values_list("tuning__version", flat=True)) == {version.pk}


@pytest.mark.only_on_sqlite
def test_networks_stay_behind_and_the_quick_model_serves_on_arrival(project, thorough_wins):
    version = trained(project)
    assert not {FineTuning, NetworkPiece} & {*tables.backed_up()}
    with pytest.raises(InputError, match="networks stay in this installation"):
        versions_to_export(project, "", version.name)
    admin = make_member(project, "ada", "admin")
    copy = unpack(io.BytesIO(b"".join(pack(project))), name="a", slug="copy", admin=admin.user)
    options = options_of(copy)
    assert (options.active.name, options.previous.name) == ("Intercoder v1", version.name)
    catch_up_models()
    assert options.previous.predictions.count() == options.active.predictions.count() == 75
    for page in ("", "thorough/"):
        assert "must be trained again" in signed_in(admin).get(f"/projects/copy/models/{page}").text
    refusal = api_client(admin).post(f"/api/v1/projects/copy/models/{options.previous.pk}/use/")
    assert refusal.status_code == 400
    assert options_of(project).active == version


@pytest.mark.only_on_sqlite
def test_without_the_extra_the_quick_model_takes_over(project, thorough_wins, monkeypatch):
    trained(project)
    monkeypatch.setattr(thorough, "LIBRARIES", ("not_installed",))
    curator = make_member(project, "cat", "curator")
    assert "[thorough]" in api_client(curator).post(API).text
    assert 'pip install ".[thorough]"' in signed_in(curator).get(PAGE).text
    assert train_one(project) == options_of(project).active


@pytest.mark.only_on_sqlite
def test_each_question_with_enough_gold_is_trained(recipe, monkeypatch):
    monkeypatch.setattr(
        thorough, "default_recipe", lambda *_, **__: replace(recipe, epochs=1, folds=2)
    )
    project = news.news_project()
    project.golds.filter(question=project.codebook.question("topic").id).delete()
    curator = make_member(project, "cat", "curator")
    client, address = api_client(curator), f"{news.API}models/thorough/"
    assert client.post(f"{address}?question=topic").status_code == 400
    client.post(address)
    catch_up_models()
    found = client.get(address).json()["questions"]
    assert found["outdoors"]["state"] == "done"
    assert "there are 0" in found["topic"]["refusal"]
    assert (
        "there are 0" in signed_in(curator).get(f"/projects/{project.slug}/models/thorough/").text
    )
