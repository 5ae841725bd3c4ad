"""A study in which people code the blind sample, and a model labels the rest."""

import csv
import io
import re
from dataclasses import replace

import pytest

from annotation.editor.versions import publish
from annotation.items import order
from annotation.items.additions import NewItem, add_items
from annotation.models import Answer
from annotation.projects.project_settings import change_settings
from annotation.rounds.recoding import code_again
from annotation.work.hands import hold_item, next_items
from classifier.acceptance import curves
from classifier.evaluation.independent import ceiling_answers
from classifier.evaluation.jobs import compare_all
from classifier.raters.outside import store_predictions
from reliability.trust.project_models import assess_model
from tests.classifier.acceptance.study import answer_sample, load_model
from tests.classifier.corpus import TOPICS, topic_of, topic_project
from tests.factories import CLIMATE, answer, api_client, make_member, make_project, signed_in

pytestmark = pytest.mark.django_db
ACCEPT = "/projects/study/models/accept/"


def blind_in_turn(project):
    return list(project.items.order_by("rank").values_list("blind", flat=True))


@pytest.mark.parametrize("in_documents", [False, True])
def test_the_blind_sample_can_be_served_first(in_documents):
    def texts(start):
        return [
            NewItem(str(n), f"Text {n}.", document=f"Speech {n // 20}" if in_documents else "")
            for n in range(start, start + 100)
        ]

    project = make_project(items=texts(0))
    admin = make_member(project, "kim", "admin")
    api, pages = api_client(admin), signed_in(admin)
    ranks = dict(project.items.values_list("id", "rank"))
    assert "serve the blind sample first</a>" in pages.get(ACCEPT).text

    assert api.patch("/api/v1/projects/study/", {"blind_first": True}).data["blind_first"]
    assert blind_in_turn(project) == [True] * 50 + [False] * 50
    assert "50 of its items still await" in pages.get(ACCEPT).text
    api.patch("/api/v1/projects/study/", {"blind_first": False})
    assert dict(project.items.values_list("id", "rank")) == ranks

    # A later load, a lower share and a model's order each leave exactly the blind items in front.
    change_settings(project, by=None, blind_first=True, blind_share=0.6)
    add_items(project, texts(100))
    change_settings(project, by=None, blind_share=0.3)
    order.restore_ranks(project, project.items.all())
    blind = project.items.filter(blind=True)
    assert {*order.waiting_in_front(project)} == {*blind} and 50 <= blind.count() < 100
    served = next_items(make_member(project, "ann"), ahead=9)
    assert blind.filter(id__in=[one["item"]["id"] for one in served]).count() == 10


def test_a_model_is_held_only_against_answers_to_the_question_as_it_is_now():
    project = topic_project(60, gold=0)
    items, model = list(project.items.filter(blind=True).order_by("id")), load_model(project)
    answer_sample(project, items=items[:45])
    Answer.objects.update(version=1)
    publish(project, replace(project.codebook, guidelines="Sport comes first."), by=None)
    team = [make_member(project, name) for name in ("ann", "ben")]

    def code(some):
        for item in some:
            for member in team:
                hold_item(member, item.pk)
                answer(member, item, topic_of(item))

    def counted():
        model.refresh_from_db()
        checked = curves.draw_curve(model).checked
        return ceiling_answers(project, project.codebook.question())[1].item_count, checked

    code(items[45:])
    assert counted() == (5, 5)
    assert "revised in version 2" in curves.draw_curve(model).reason
    compare_all(project)
    model.refresh_from_db()
    found = assess_model(model, 0.15)
    assert (found["items"], found["revised_in"], found["verdict"]["status"]) == (5, 2, "withheld")
    assert "revised in version 2" in " ".join(found["verdict"]["cautions"])

    # The items of one label are no random sample, so they wait for the others.
    code_again(project, label=TOPICS[0], name="One label", by=None)
    code([item for item in items[:45] if topic_of(item) == TOPICS[0]][:3])
    assert counted() == (5, 5)
    for label in TOPICS[1:]:
        code_again(project, label=label, name=label, by=None)
    assert counted() == (8, 8)


def test_an_outside_model_stays_chosen_for_another_question_and_can_fill_the_analysis_file():
    project = make_project(codebook=CLIMATE, items=2)
    relevant, tone = (project.codebook.question(name) for name in ("relevant", "tone"))
    item = project.items.earliest("id")
    models = {
        (name, one.name): store_predictions(project, one, name, [(item.pk, one.answer([said]), 1)])
        for name, said_first in (("Older", "Yes"), ("Newer", "No"))
        for one, said in ((relevant, said_first), (tone, "2"))
    }
    pages, chosen = signed_in(make_member(project, "cy", "curator")), models["Older", "relevant"]
    for page in ("accept", "predictions", "prevalence"):
        address = f"/projects/study/models/{page}/"
        shown = pages.get(address, {"model": chosen.pk, "question": "relevant"}).text
        form = re.search(r'<label for="question">.*?</form>', shown, re.DOTALL)[0]
        kept = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', form))
        turned = pages.get(address, kept | {"question": "tone"})
        assert turned.context["model"] == models["Older", "tone"]

    assert 'value="outside:Older"' in pages.get("/projects/study/export/").text
    file = pages.get("/projects/study/export/download/?what=analysis&filling=outside:Older")
    row = next(csv.DictReader(io.StringIO(file.getvalue().decode("utf-8-sig"))))
    assert (row["relevant"], row["relevant_source"]) == ("Yes", "model-labelled (not accepted)")
