import json

import pytest

from annotation.codebook import CANNOT_TELL
from annotation.errors import InputError
from annotation.jobs.runner import catch_up
from classifier.models import Reply, Run
from tests.browser import serious_violations
from tests.classifier.corpus import answer_blind, topic_of, topic_project, train_one
from tests.factories import api_client, make_member, signed_in
from tests.trust.projects import as_language_model, party_project, predict, printed, wrong

pytestmark = pytest.mark.django_db
CALL = "/api/v1/projects/study/trust/"


def verdicts(*options):
    return json.loads(printed("trust", "study", "--json", *options))["models"]


def score(project):
    catch_up(project.jobs.filter(kind__in=["compare", "prevalence"]))


@pytest.mark.also_on_postgresql
def test_the_call_and_the_command_give_the_same_verdicts():
    project = party_project(60, blind_share=1)
    answer_blind(project)
    for name, label in (("good run 1", topic_of), ("good run 2", topic_of), ("bad", wrong)):
        predict(project, name, label)
    shy = predict(project, "shy", lambda item: topic_of(item) if int(item.key) % 6 else CANNOT_TELL)
    client = api_client(make_member(project, "cat", "curator"))
    assert client.get(CALL).status_code == 202
    score(project)
    models = client.get(CALL).json()["models"]
    assert models == verdicts()
    assert [models[name]["verdict"]["status"] for name in ("good run 1", "bad")] == [
        "passes",
        "fails",
    ]
    assert models["bad"]["alt_test"]["annotators"].keys() == {"ann", "ben"}
    assert (models["good run 1"]["stability"]["runs"], models["bad"]["stability"]) == (2, None)
    (alone,) = client.get(CALL, {"model": shy.pk, "epsilon": 0.1}).json()["models"].values()
    assert (alone["items"], alone["unlabelled"], alone["alt_test"]["epsilon"]) == (50, 10, 0.1)
    assert client.get(CALL, {"epsilon": 2}).status_code == 400
    assert "bad has not been shown to replace an annotator." in printed("trust", "study")
    with pytest.raises(InputError, match='no model "x"; there are "bad"'):
        verdicts("--model", "x")


def test_the_built_in_model_is_tested_even_if_its_scores_are_from_before_the_test():
    project = topic_project(items=90, gold=30, blind_share=1)
    answer_blind(project)
    version = train_one(project)
    client = signed_in(make_member(project, "cat", "curator"))
    address = f"/projects/study/models/{version.pk}/trust/"
    client.get(address)
    score(project)
    version.refresh_from_db()
    del version.comparison["trust"]
    version.save(update_fields=["comparison"])
    assert client.get(address).context["updating"]
    score(project)
    found = client.get(address).context["found"]
    assert (found["kind"], found["alt_test"]["passes"]) == ("built-in", True)


def test_a_language_model_is_scored_on_the_sealed_part_alone():
    project = party_project(90, blind_share=1)
    answer_blind(project)
    model = predict(project, label=topic_of)
    tuning = as_language_model(project, model)
    model.predictions.filter(item__in=tuning).update(value=model.predictions.first().value)
    question, prompt = model.asked, model.prompts.get()
    run = Run.objects.create(prompt=prompt, part="validation", at_once=1, timeout=1)
    for item in project.items.exclude(id__in=tuning)[:10]:
        for repeat in (0, 1):
            key = str(question.find(topic_of(item)).id)
            Reply.objects.create(
                prompt=prompt, run=run, item=item, repeat=repeat, answers={"1": key}
            )
    found = verdicts()["m"]
    assert (found["items"], found["alt_test"]["advantage_probability"]) == (90 - len(tuning), 1)
    assert found["stability"]["items"] == 10
    assert "1 version of the prompt and model was scored on that part" in found["methods"]
    assert "Label the <topic>." in found["appendix"]
    model.refresh_from_db()
    assert model.comparison["gold"]["levels"]["label"]["percent"]["value"] == 1


def test_answers_from_one_part_of_the_corpus_give_no_verdict():
    project = party_project(150, per_document=50, blind_share=1)
    project.items.filter(document__name="Debate 0").update(rank=-1)
    answer_blind(project, limit=50)
    predict(project, label=topic_of)
    test = verdicts()["m"]["alt_test"]
    assert test["passes"] is None
    assert "speak for the corpus" in test["reason"]


@pytest.mark.django_db(transaction=True)
def test_from_the_verdict_to_the_corrected_file_in_a_browser(page_for):
    project = party_project(200, blind_share=0.4)
    answer_blind(project)
    model = predict(project, "gpt", lambda item: topic_of(item) if int(item.key) % 20 else None)
    predict(project, "coin", wrong)
    as_language_model(project, model)
    page = page_for(make_member(project, "cat", "curator"))

    def visit(address):
        page.goto(f"/projects/study/{address}")
        score(project)
        page.reload()

    visit("models/trust/")
    page.get_by_role("link", name="gpt").click()
    page.get_by_label("The annotators are").select_option("0.2")
    page.get_by_text("within a margin of ε = 0.2.").wait_for()
    assert page.get_by_role("heading", name="gpt can replace an annotator.").is_visible()
    assert not serious_violations(page)
    visit(f"models/prevalence/?by=metadata.party&model={model.pk}")
    assert page.get_by_label("Compared with").input_value() == "Left"
    page.get_by_role("link", name="export the corrected labels").click()
    assert page.get_by_label("Labelled by").input_value() == "gpt"
    page.get_by_label("Label to correct").select_option(label="Sport")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download corrected as CSV").click()
    assert download.value.suggested_filename == "study-corrected-sport.csv"
