"""Each question with labels has its own models, suggestions, predictions and prevalence."""

import csv
import io
import json

import numpy as np
import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from annotation.answers.gold import set_by_hand
from annotation.answers.saves import save_answer
from annotation.codebook import spec
from annotation.db.locks import locked
from annotation.editor.versions import publish
from annotation.errors import InputError
from annotation.jobs.runner import catch_up
from annotation.models import Suggestion
from annotation.work.hands import next_items
from benchmarks.prevalence import Case, simulate
from classifier.learn import embeddings
from classifier.models import Prediction
from classifier.predictions.reader import predictions_of
from classifier.predictions.sources import find_models
from classifier.prevalence import report_figures, share_of
from classifier.raters import versions
from classifier.training.examples import read_gold
from classifier.training.new_version import train_project
from tests.browser import serious_violations
from tests.classifier.corpus import options_of, topic_items, topic_of
from tests.classifier.learn.test_network import tiny_model
from tests.factories import api_client, make_member, make_project, signed_in
from tests.study import table
from transfer.loading.loads import load_files

pytestmark = pytest.mark.django_db
PAGES, API = "/projects/study/models/", "/api/v1/projects/study/"
NEWS = {
    "questions": [
        {"name": "outdoors", "labels": ["Yes", "No"]},
        {
            "name": "topic",
            "ask_if": {"outdoors": ["Yes"]},
            "cannot_tell": True,
            "labels": ["Sport", "Weather"],
        },
        {"name": "sources", "kind": "number", "required": False},
    ]
}


def answers_for(item):
    """Money is not outdoors, and nobody can tell the topic of every fourth item on the weather."""
    if topic_of(item) == "Money":
        return {"outdoors": ["No"]}
    is_unclear = int(item.key) % 12 == 2
    return {"outdoors": ["Yes"], "topic": ["(cannot tell)" if is_unclear else topic_of(item)]}


def news_project(items=150, gold=90, **options):
    project = make_project(codebook=NEWS, items=topic_items(items), **options)
    give_gold(project, project.items.order_by("id")[:gold], answers_for)
    return project


def give_gold(project, items, answers):
    with locked(project):
        for item in list(items):
            set_by_hand(project, [item.pk], project.codebook.parse(answers(item)), state="imported")


def answer_blind(project, answers=answers_for, names=("ann",)):
    items = list(project.items.filter(blind=True))
    for member in [make_member(project, name) for name in names]:
        for item in items:
            save_answer(member, item_id=item.pk, answers=answers(item), ahead=-1)
    return items


def when_done(client, address):
    client.get(address)
    catch_up()
    return client.get(address)


def revise(project, change):
    edited = spec.to_spec(project.codebook)
    change(edited)
    publish(project, spec.from_spec(edited), by=None)
    project.refresh_from_db()


def test_each_question_learns_from_its_own_items_and_follows_its_filter():
    project = news_project()
    catch_up()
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
    catch_up()
    client = api_client(make_member(project, "ada", "admin"))
    rows = [{"item": item.pk, "labels": ["No"]} for item in project.items]
    sent = {"name": "Indoors", "predictions": rows}
    assert "outdoors, topic" in client.post(f"{API}models/", sent).json()["message"]
    model = client.post(f"{API}models/?question=outdoors", sent).json()
    assert model["question"] == "outdoors"
    address = f"{API}models/status/?question="
    assert client.patch(address + "topic", {"outside_source": model["id"]}).status_code == 400
    client.patch(address + "outdoors", {"outside_source": model["id"]})
    catch_up()
    assert set(Suggestion.objects.values_list("question", "source")) == {(1, "Indoors")}


def test_only_a_question_whose_gold_grew_is_retrained_and_a_retired_one_stops():
    project = news_project(gold=60)
    catch_up()
    rest = list(project.items.order_by("id")[60:])
    give_gold(project, [one for one in rest if topic_of(one) == "Money"][:10], answers_for)
    catch_up()
    assert sorted(project.predictors.values_list("question", "number")) == [(1, 1), (1, 2), (2, 1)]

    revise(project, lambda edited: edited["questions"][1].update(retired=True))
    give_gold(project, rest, lambda item: {"outdoors": answers_for(item)["outdoors"]})
    catch_up()
    assert project.predictors.filter(question=2).count() == 1
    assert options_of(project, "outdoors").active.example_count == 150
    with pytest.raises(InputError, match="is retired, so it has no model"):
        call_command("train", "study", question="topic")


def test_a_version_is_replaced_once_gold_that_it_learnt_reads_cannot_tell():
    project = news_project()
    catch_up()
    unclear = {"outdoors": ["Yes"], "topic": ["(cannot tell)"]}
    give_gold(project, [project.items.get(key="0")], lambda item: unclear)
    catch_up()
    assert options_of(project, "topic").active.example_count == 51
    assert project.predictors.count() == 3


def test_all_questions_embed_each_text_once(tmp_path, monkeypatch):
    for name, data in tiny_model().items():
        (tmp_path / name).write_bytes(data)
    monkeypatch.setenv(embeddings.SETTING, str(tmp_path))
    texts, original = [], embeddings.Embedder._vectors

    def counted(self, text, target_at):
        texts.append(text)
        return original(self, text, target_at)

    monkeypatch.setattr(embeddings.Embedder, "_vectors", counted)
    assert len(train_project(news_project(items=45, gold=30))) == 2
    assert len(texts) == len(set(texts)) >= 45


def test_options_are_set_for_one_question_or_for_all():
    project = news_project()
    catch_up()
    client = api_client(admin := make_member(project, "ada", "admin"))

    def suggesting(address, **changes):
        client.patch(f"{API}models/status/{address}", changes)
        catch_up()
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
    catch_up()
    sport, weather, money = (project.items.get(key=key) for key in ("120", "122", "121"))
    Prediction.objects.update(priority=0.1)
    for item, question, priority in [(sport, 2, 0.9), (weather, 1, 0.5), (money, 2, 1)]:
        item.predictions.filter(predictor__question=question).update(priority=priority)
    money.predictions.filter(predictor__question=1).update(priority=0)
    versions.change_options(make_member(project, "ada", "admin"), order="informative")
    catch_up()
    waiting = list(project.items.filter(vacancies__gt=0).order_by("rank"))
    assert (waiting[:2], waiting[-1]) == ([sport, weather], money)


def test_calls_give_an_overview_or_one_question():
    project = news_project()
    catch_up()
    client = api_client(make_member(project, "cat", "curator"))
    overview = client.get(f"{API}predictions/").json()["questions"]
    assert {name: one["count"] for name, one in overview.items()} == {"outdoors": 150, "topic": 100}
    assert client.get(f"{API}models/?question=topic").json()["results"][0]["question"] == "topic"
    assert "takes no labels" in client.get(f"{API}predictions/?question=sources").json()["message"]

    reply = client.get(f"{API}predictions/?question=topic&with_gold=false").json()
    row = reply["results"][0]
    assert (row["can_confirm"], row["needs_gold"]) == (False, ["outdoors"])
    for question, labels in [("outdoors", ["Yes"]), ("topic", row["labels"])]:
        address = f"{API}predictions/corrections/?question={question}"
        sent = {"item": row["item"], "labels": labels, "gold_seen": None, "replaces": 0}
        first, second = (client.post(address, sent) for _ in "12")
        assert (first.status_code, first.json()) == (201, second.json())
    assert sum(read_gold(project, project.codebook.question("topic")).assisted) == 1

    texts = {"texts": [{"text": "Rain, frost and wind."}, {"text": "The bank loan and profit."}]}
    task = when_done(client, client.post(f"{API}models/predict/", texts)["Location"]).json()
    assert [
        {name: made["labels"] for name, made in one["questions"].items()}
        for one in task["result"]["predictions"]
    ] == [{"outdoors": ["Yes"], "topic": ["Weather"]}, {"outdoors": ["No"]}]

    client.post(f"{API}models/train/?question=topic")
    catch_up()
    assert sorted(project.predictors.values_list("question", "number")) == [(1, 1), (2, 1), (2, 2)]


@pytest.mark.parametrize(
    "case", [Case(0.3, 200, recall=0.98, false_alarms=0.01, asked=0.3), Case(0.05, 200, asked=0.6)]
)
def test_intervals_cover_for_a_dependent_question(case):
    outcome = simulate(case, runs=200, random=np.random.default_rng(1))
    assert outcome.coverage >= 0.93
    assert outcome.width < outcome.width_alone


def test_a_dependent_question_is_a_share_of_the_items_that_it_applies_to():
    project = news_project(items=300, gold=0)
    topic = project.codebook.question("topic")
    told = [answers_for(item).get("topic") for item in answer_blind(project)]
    sport, weather = told.count(["Sport"]), told.count(["Weather"])
    alone = report_figures(project, topic)
    assert list(alone) == ["Sport", "Weather"]
    assert alone["Sport"]["value"] == pytest.approx(sport / (sport + weather))
    assert share_of(project, topic) == "items where outdoors is Yes and annotators could tell"

    give_gold(project, project.items.filter(blind=False)[:90], answers_for)
    catch_up()
    curator = make_member(project, "cat", "curator")
    found = when_done(api_client(curator), f"{API}prevalence/").json()["questions"]
    assert ("share_of" in found["outdoors"], "share_of" in found["topic"]) == (False, True)
    first, _ = found["topic"]["groups"][0]["labels"]
    assert (first["raw_count"], first["raw_share"]) == (100, 0.5)
    assert first["share"]["low"] < 100 / 175 < first["share"]["high"]
    assert (
        first["share"]["high"] - first["share"]["low"]
        < alone["Sport"]["high"] - alone["Sport"]["low"]
    )
    lines = signed_in(curator).get(f"{PAGES}prevalence/?csv=1").content.decode("utf-8-sig")
    assert [(row["question"], row["label"]) for row in csv.DictReader(io.StringIO(lines))] == [
        *(("outdoors", "Yes"), ("outdoors", "No"), ("topic", "Sport"), ("topic", "Weather"))
    ]


def test_imported_answers_count_each_item_once_whoever_answered_which_question():
    codebook = {"questions": [{"name": n, "required": False, "labels": ["A", "B"]} for n in "xy"]}
    project = make_project(codebook=codebook, items=topic_items(20))
    rows = [{"item": n, "annotator": "ann", "x": "AB"[n >= 5], "y": ""} for n in range(20)]
    rows += [{"item": n, "annotator": "ben", "x": "", "y": "AB"[n >= 1]} for n in range(4)]
    load_files(project, [table(rows)])
    for name in "xy":
        assert report_figures(project, project.codebook.question(name))["A"]["value"] == 0.25
    client = api_client(make_member(project, "cat", "curator"))
    desks = when_done(client, f"{API}prevalence/?question=x&by=metadata.desk").json()["groups"]
    assert [one["labels"][0]["share"]["value"] for one in desks] == pytest.approx([0.3, 0.2])


def test_prevalence_and_predictions_at_every_level_of_a_tree():
    project = make_project(codebook="headlines", items=topic_items(60), blind_share=1)
    question = project.codebook.question()
    factor = next(one.factor for one in question.labels if one.valence)
    first, second = [
        one for one in question.labels if one.factor == factor and one.valence == "Negative"
    ][:2]
    other = next(
        one for one in question.labels if one.factor != factor and one.valence == "Positive"
    )
    given = {"Sport": first, "Money": second, "Weather": other}
    member, admin = make_member(project, "ann"), make_member(project, "ada", "admin")
    for item in project.items:
        save_answer(member, item_id=item.pk, labels=[given[topic_of(item)].name], ahead=-1)
    client = api_client(admin)
    catch_up()

    for level, name, share in [
        ("label", first.name, 1 / 3),
        ("category", first.node.name, 1 / 3),
        ("factor_valence", f"{factor} - Negative", 2 / 3),
        ("factor", factor, 2 / 3),
        ("valence", "Negative", 2 / 3),
    ]:
        (whole,) = when_done(client, f"{API}prevalence/?level={level}").json()["groups"]
        found = {one["name"]: one for one in whole["labels"]}[name]
        assert found["share"]["value"] == pytest.approx(share)
        assert found["share"]["low"] < share < found["share"]["high"]
        assert found["raw_count"] == round(60 * share)
    assert "factor_valence" in client.get(f"{API}prevalence/?level=leaf").json()["message"]
    lines = signed_in(admin).get(f"{PAGES}prevalence/?level=valence&csv=1").text.splitlines()
    assert [line.split(",")[3] for line in lines] == ["label", "Positive", "Neutral", "Negative"]
    row = client.get(f"{API}predictions/", {"label": first.name}).json()["results"][0]
    assert row["levels"] == {
        "factor": [factor],
        "factor_valence": [f"{factor} - Negative"],
        "category": [first.node.name],
        "valence": ["Negative"],
    }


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


def test_commands_on_a_file_with_several_questions(tmp_path, capsys):
    codebook, gold, texts = (tmp_path / name for name in ("news.json", "gold.csv", "texts.csv"))
    codebook.write_text(json.dumps(NEWS))
    cells = [(item, answers_for(item)) for item in topic_items(60)]
    lines = [f'{i.key},"{i.text}",{a["outdoors"][0]},{a.get("topic", [""])[0]}' for i, a in cells]
    gold.write_text("\n".join(["item,text,outdoors,topic", *lines]))
    texts.write_text("item,text\na,Rain and frost and wind\nb,The bank loan and profit\n")

    def output(*arguments):
        call_command(*arguments, f"--codebook={codebook}")
        return capsys.readouterr().out

    predict = ("predict", f"--train={gold}", f"--input={texts}")
    rows = list(csv.DictReader(io.StringIO(output(*predict))))
    assert [(row["outdoors"], row["topic"]) for row in rows] == [("Yes", "Weather"), ("No", "")]
    assert output(*predict, "--question=topic").startswith("item,label,confidence\na,Weather,")
    found = json.loads(output("evaluate", gold, "--json"))["questions"]
    assert {name: one["items"] for name, one in found.items()} == {"outdoors": 60, "topic": 35}
    assert json.loads(output("evaluate", gold, "--json", "--question=topic")) == found["topic"]


def test_pages_of_a_codebook_without_labels():
    project = make_project(codebook={"questions": [{"name": "count", "kind": "number"}]})
    catch_up()
    client = signed_in(make_member(project, "ada", "admin"))
    for section in ("", "predictions/", "prevalence/", "texts/", "paper/", "options/"):
        assert "has none in use" in client.get(PAGES + section).text
    with pytest.raises(InputError, match="nothing for a model to learn"):
        call_command("train", "study")


@pytest.mark.django_db(transaction=True)
def test_a_curator_goes_from_the_overviews_to_one_question(page_for):
    project = news_project(gold=0)
    answer_blind(project, names=("ann", "ben"))
    give_gold(project, project.items.filter(blind=False)[:45], answers_for)
    admin = make_member(project, "ada", "admin")
    for query in ("", "?question=topic"):
        when_done(signed_in(admin), f"{PAGES}prevalence/{query}")
    page = page_for(admin)
    for section in ("predictions/", "prevalence/", "options/", ""):
        page.goto(PAGES + section)
        assert serious_violations(page) == []
    page.get_by_role("link", name="topic").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Models for topic")
    page.get_by_role("link", name="Prevalence").click()
    expect(page.locator("#prevalence")).to_contain_text("of the items where outdoors is Yes")
    page.get_by_role("link", name="Predictions").click()
    expect(page.locator("#predictions li").first).to_contain_text("Needs gold for outdoors first")
    page.get_by_role("link", name="outdoors").first.click()
    expect(page.locator("#predictions li")).to_have_count(1)
    expect(page.get_by_role("heading", level=1)).to_have_text("Predictions for outdoors")
    line = page.locator("#predictions li").first
    line.get_by_role("button", name="Confirm").dblclick()
    expect(line).to_contain_text("ada decided it")
    assert project.golds.get(state="decided").question == 1
    page.get_by_label("Question").select_option("topic")
    expect(line.get_by_role("button", name="Confirm")).to_be_visible()
    page.goto(f"{PAGES}texts/")
    page.get_by_label("Texts").fill("Rain, frost and wind.")
    page.get_by_role("button", name="Predict").click()
    expect(page.locator("#result")).to_be_visible()
    catch_up()
    expect(page.locator("#result")).to_contain_text("topic Weather")


def test_predict_gives_a_column_for_each_level(tmp_path, capsys):
    label = next(one for one in spec.builtin_codebook("headlines").question().labels if one.valence)
    gold = tmp_path / "gold.csv"
    gold.write_text(f'item,text,label\n1,Shares fell,"{label.name}"\n')
    call_command("predict", "--levels", "--codebook=headlines", train=gold, input=gold)
    (row,) = csv.DictReader(io.StringIO(capsys.readouterr().out))
    assert list(row)[3:] == ["factor", "factor_valence", "category", "valence"]
    assert row["factor_valence"] == f"{label.factor} - {label.valence}"


def test_predict_learns_from_an_export_of_gold_and_says_which_column_of_a_sheet(tmp_path, capsys):
    gold, sheet = tmp_path / "gold.csv", tmp_path / "sheet.csv"
    rows = [f"Story {n} of {word}.,{word},{n % 3}" for n in range(8) for word in ("Yes", "No")]
    sheet.write_text("\n".join(["text,outdoors,tone", *rows]))
    call_command("predict", train=sheet, input=sheet)
    assert '"tone" is read as the label, not "outdoors"' in capsys.readouterr().err

    make_project(codebook=NEWS, items=0)
    call_command("load", "study", sheet)
    call_command("export", "study", what="gold", output=gold)
    capsys.readouterr()
    call_command("predict", train=gold, input=sheet)
    assert capsys.readouterr().out.startswith("item,label,confidence\n1,Yes,")
