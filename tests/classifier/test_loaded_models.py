"""Loaded predictions: their reasons and abstentions, who may load them, and the order they set."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.formats import Source
from classifier.models import ModelOptions
from classifier.raters import versions
from tests.classifier.corpus import catch_up_models, topic_project
from tests.factories import CLIMATE, api_client, make_member, make_project, signed_in
from transfer.loading import uploads
from transfer.loading.loads import load_files

pytestmark = pytest.mark.django_db

API = "/api/v1/projects/study/"
FILE = "item,model,label,rationale\n0,LLM,Sport,A goal.\n1,LLM,Cannot tell,<b>Too short\n"


def load(project, text):
    return load_files(project, [Source("model.csv", text.encode())])


def said(client, query=""):
    rows = client.get(f"{API}predictions/?{query}").json()["results"]
    return [(row["abstains"], row["reason"]) for row in rows]


def test_reasons_and_abstentions_are_kept_and_come_back_after_an_undo():
    project = topic_project(5, gold=0)
    curator = make_member(project, "cleo", "curator")
    assert load(project, FILE).summary["predictions"] == 2
    assert load(project, FILE).summary["predictions_known"] == 2
    query, first = (
        f"model={project.predictors.get().pk}",
        [(False, "A goal."), (True, "<b>Too short")],
    )
    assert said(api_client(curator), query) == first
    assert not project.items.exclude(metadata__has_key="desk").exists()
    page = signed_in(curator).get("/projects/study/models/predictions/").text
    assert page.index("&lt;b&gt;Too short") < page.index("A goal.")

    second = load(project, FILE.replace("A goal.", "A match."))
    assert said(api_client(curator), query)[0] == (False, "A match.")
    uploads.remove(second, by=None, wait=True)
    assert said(api_client(curator), query) == first


def test_each_question_has_its_reason_and_an_abstention_rules_nothing_out():
    project = make_project(codebook=CLIMATE, items=2)
    load(
        project,
        "item,model,relevant,relevant_reason,tone,tone_reason\n"
        "1,LLM,cannot tell,Vague,4,Upbeat\n2,LLM,Yes,Clear,2,Glum\n",
    )
    client = api_client(make_member(project, "cleo", "curator"))
    relevant, tone = project.predictors.order_by("question")
    assert said(client, f"model={relevant.pk}") == [(True, "Vague"), (False, "Clear")]
    assert said(client, f"model={tone.pk}") == [(False, "Upbeat"), (False, "Glum")]


def test_a_curator_loads_predictions_and_nothing_else():
    project = topic_project(5, gold=0)
    others = load(project, FILE.replace("LLM", "Other"))
    curator = make_member(project, "cleo", "curator")
    client = api_client(curator)
    predicted = {"item": "0", "model": "LLM", "label": "Sport"}
    for row in (
        {"text": "A new text."},
        {"item": "0", "label": "Sport"},
        {"item": "0", "annotator": "Ana", "label": "Sport"},
        predicted | {"item": "new", "text": "A new text."},
    ):
        refused = client.post(f"{API}loads/", {"rows": [row]}, format="json")
        assert (refused.status_code, "only an admin" in refused.text) == (400, True)
    sent = {"rows": [predicted | {"desk": "Z"}], "replace": True}
    assert client.post(f"{API}loads/", sent, format="json").json()["summary"]["predictions"] == 1
    assert project.items.get(key="0").metadata == {"desk": "A"}
    assert client.delete(f"{API}loads/{others.pk}/").status_code == 404

    file = SimpleUploadedFile("gold.csv", b"item,label\n0,Sport\n")
    page = signed_in(curator).post("/projects/study/loads/", {"files": file}, follow=True)
    assert "only an admin can load" in page.text
    row = {"item": project.last_item_id, "labels": ["(cannot tell)"], "reason": "Unclear"}
    made = client.post(f"{API}models/", {"name": "Sent", "predictions": [row]}, format="json")
    assert said(client, f"model={made.json()['id']}") == [(True, "Unclear")]
    assert client.delete(f"{API}models/{made.json()['id']}/").status_code == 403


@pytest.mark.also_on_postgresql
def test_uncertain_first_follows_an_outside_model():
    project = topic_project(20, gold=0, blind_share=0)
    ModelOptions.objects.create(project=project, retrain=False)
    versions.change_options(make_member(project, "ada", "admin"), order="informative")
    catch_up_models()
    rows = "".join(f"{key},LLM,Sport,{key / 20}\n" for key in range(19))
    load(project, f"item,model,label,confidence\n{rows}19,LLM,cannot tell,\n")
    catch_up_models()
    served = project.items.order_by("rank").values_list("key", flat=True)
    assert list(map(int, served)) == [19, *range(19)]
