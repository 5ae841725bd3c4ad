import io
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from annotation.answers.saves import save_answer
from annotation.codebook import CANNOT_TELL
from annotation.errors import InputError
from annotation.items.additions import NewItem, add_items
from annotation.jobs.runner import catch_up
from benchmarks.corrected import WITHHELD, Case, recipe, simulate
from classifier.prevalence import report_figures
from classifier.prevalence.corpus import estimate_groups
from tests.classifier.corpus import answer_blind, topic_items, topic_of, topic_project
from tests.factories import CLIMATE, api_client, make_member, make_project, signed_in
from tests.study import table
from tests.trust.projects import (
    as_language_model,
    eager,
    exported,
    party_project,
    predict,
    printed,
    wrong,
)
from transfer.exporting.exports import Choice, Export
from transfer.loading.loads import load_files

pytestmark = pytest.mark.django_db
RESULTS = ("share", "difference", "log_odds")


def on_the_page(project, model, label="Sport"):
    (whole,) = estimate_groups(project, model.asked, model)
    return whole.figures[model.asked.position[model.asked.find(label).id]]


def test_the_recipes_run_as_they_stand_in_the_guide(tmp_path, monkeypatch):
    project = party_project(400, per_document=8, blind_share=0.4)
    answer_blind(project, ["ann"])
    model = predict(project)
    monkeypatch.chdir(tmp_path)
    printed("export", "study", "--what=corrected", "--label=sport", "--output=corrected.csv")
    names = {}
    exec(recipe("python"), names)
    data, (share, difference, log_odds) = names["data"], (names[one] for one in RESULTS)
    assert " ".join(data) == "item document predicted human checked chance corrected cluster party"
    assert (data.chance.round(9) == 0.4).all()
    assert data.groupby("cluster").document.nunique().tolist() == [1] * 50
    error = (data.human - data.predicted).fillna(0)
    assert data.corrected.tolist() == pytest.approx(data.predicted + data.checked / 0.4 * error)
    totals = (data.corrected - data.corrected.mean()).groupby(data.document).sum()
    assert share.se.item() == pytest.approx(np.sqrt((totals**2).sum() * 50 / 49) / 400)
    assert share.low.item() < on_the_page(project, model).value < share.high.item()
    left, right = data.groupby("party").corrected.mean()
    assert difference.estimate.tolist() == pytest.approx([left, right - left])
    assert log_odds.estimate.sum() == pytest.approx(np.log(right / (1 - right)))
    with pytest.raises(ValueError, match="Too few checked items"):
        names["regress"](data.assign(corrected=data.corrected - left - 0.01), ["party"], True)

    if shutil.which("Rscript"):
        script = f"""{recipe("r")}
            below <- try(regress(I(corrected - {left} - 0.01) ~ party, data, TRUE), silent = TRUE)
            stopifnot(grepl("Too few checked items", below))
            write.csv(rbind({", ".join(RESULTS)}), row.names = FALSE)
        """
        (tmp_path / "recipe.R").write_text(script)
        in_r = subprocess.run(["Rscript", "recipe.R"], capture_output=True, check=True).stdout
        in_python = pd.concat([share, difference, log_odds]).to_numpy()
        assert pd.read_csv(io.BytesIO(in_r)).to_numpy() == pytest.approx(in_python)


@pytest.mark.only_on_sqlite
def test_corrected_intervals_cover_where_raw_ones_do_not():
    case = Case("", documents=True, unequal=True, failures=0.3)
    found = simulate(case, runs=20, random=np.random.default_rng(0))
    assert (found.pop("raw") < 0.3, found.pop(WITHHELD)) == (True, 0)
    assert min(found.values()) >= 0.85


@pytest.mark.also_on_postgresql
def test_failures_imports_and_a_half_finished_sample_are_allowed_for():
    project = party_project(400, blind_share=0.3)
    load_files(
        project, [table({"item": n, "annotator": "old", "label": "Sport"} for n in range(40))]
    )
    blind = project.items.filter(blind=True, chance__gt=0).count()
    answer_blind(project, ["ann"], limit=50)
    gaps = {1: None, 2: CANNOT_TELL}
    model = predict(project, label=lambda item: gaps.get(int(item.key) % 10, eager(item)))
    data = exported(project)
    imported, drawn = data[:40], data[40:]
    assert (imported[["checked", "chance", "corrected"]] == 1).all(axis=None)
    assert drawn.chance.tolist() == pytest.approx([0.3 * 50 / blind] * 360)
    assert (drawn.checked.sum(), drawn.human.count()) == (50, 50)
    assert not data.predicted[data.item % 10 == 2].any()
    figure = on_the_page(project, model)
    assert figure.low < data.corrected.mean() < figure.high


def test_each_load_has_the_chance_of_its_own_progress():
    project = topic_project(items=200, gold=0, blind_share=0.3)
    catch_up(project.jobs.filter(kind="note_items"))
    answer_blind(project, ["ann"])
    add_items(project, topic_items(200, start=200))
    catch_up(project.jobs.filter(kind="note_items"))
    with pytest.raises(InputError, match="Some loads have no checked"):
        exported(project)
    waiting = project.items.filter(blind=True, answer_count=0).count()
    answer_blind(project, ["ann"], limit=15)
    assert exported(project).chance[[0, 399]].tolist() == pytest.approx([0.3, 0.3 * 15 / waiting])


def test_copies_share_a_cluster_and_a_common_text_stands_for_itself():
    copies = [NewItem(str(n), "Hear, hear!") for n in range(201, 261, 3)]
    project = topic_project([*topic_items(200), *copies], gold=0)
    answer_blind(project, ["ann"])
    data = exported(project, model=predict(project).name)
    assert (data.cluster[200:].nunique(), data.cluster.nunique()) == (1, 201)
    assert data.chance[200:].tolist() == data.corrected[200:].tolist() == [1] * 20


def test_a_model_that_labelled_only_the_checked_items_is_refused():
    project = party_project()
    checked = answer_blind(project, ["ann"])
    others = project.items.filter(blind=False)
    for name, items in (("checked", checked), ("others", others)):
        model = predict(project, name, items=items)
        with pytest.raises(InputError, match="have it label every item"):
            exported(project, model=name)
        with pytest.raises(InputError, match="have it label every item"):
            on_the_page(project, model)


def test_items_that_tuned_a_prompt_stand_only_for_themselves():
    project = party_project(300, blind_share=0.4)
    checked = answer_blind(project, ["ann"], label=lambda item: "Sport")
    model = predict(project, label=lambda item: "Money")
    tuning = as_language_model(project, model)
    sport = project.values.get(key=str(model.asked.find("Sport").id))
    model.predictions.filter(item__in=tuning).update(value=sport)
    data = exported(project)
    assert data.chance[data.predicted == 1].tolist() == [1] * len(tuning)
    sealed, rest = len(checked) - len(tuning), len(checked) / 0.4 - len(tuning)
    assert data.chance[data.predicted == 0].max() == pytest.approx(sealed / rest)
    figure = on_the_page(project, model)
    assert figure.value == 1
    assert figure.low < 0.98


def test_a_dependent_question_gives_the_pages_share_through_applies():
    project = make_project(codebook=CLIMATE, items=40, blind_share=1)
    ann = make_member(project, "ann")
    for n, item in enumerate(project.items):
        asked = (
            {"frames": ["Economy" if n % 8 else "Conflict"], "tone": ["3"]} if n % 2 == 0 else {}
        )
        answers = {"relevant": ["Yes" if asked else "No"], "sources": 1, **asked}
        save_answer(ann, item_id=item.pk, answers=answers, ahead=-1)
    data = exported(project, "Conflict", question="frames")
    page = report_figures(project, project.codebook.question("frames"))["Conflict"]["value"]
    assert data.corrected.mean() / data.applies.mean() == page == 0.25
    with pytest.raises(InputError, match="Name one of the questions"):
        exported(project, "Conflict")


def test_a_coarser_level_of_a_tree_can_be_corrected_and_opened_in_stata(tmp_path):
    project = make_project(codebook="headlines", items=12, blind_share=1)
    answer_blind(project, ["ann"], label=lambda item: "Sales - Positive")
    assert exported(project, "sales").corrected.tolist() == [1] * 12
    export = Export(project, Choice("corrected", "dta", label="Sales - Negative"), by=None)
    assert pd.read_stata(io.BytesIO(b"".join(export.start()))).corrected.tolist() == [0] * 12


def test_mistakes_are_refused_before_anything_is_sent():
    project = party_project(60)
    predict(project)
    client = api_client(make_member(project, "cat", "curator"))
    for query, words in (
        ({}, "Name the label"),
        ({"label": "Spot"}, "the closest is"),
        ({"label": "Sport", "model": "x"}, "No model"),
        ({"label": "Sport"}, "Fewer than 10 blind items"),
    ):
        reply = client.get("/api/v1/projects/study/exports/corrected/", query)
        assert (reply.status_code, words in reply.content.decode()) == (400, True)
    assert not project.audit_entries.filter(topic="export").exists()


def test_differences_between_groups_by_page_call_and_command():
    project = party_project(200, blind_share=0.5)
    answer_blind(
        project, ["ann"], label=lambda item: topic_of(item) if int(item.key) % 4 else "Sport"
    )
    model, member = predict(project, label=wrong), make_member(project, "cat", "curator")
    query = {"by": "metadata.party", "model": model.pk, "against": "Left"}
    client, call = api_client(member), "/api/v1/projects/study/prevalence/"
    assert client.get(call, query).status_code == 202
    catch_up(project.jobs.filter(kind="prevalence"))
    left, right = (group["labels"][1] for group in client.get(call, query).json()["groups"])
    gap = right["difference"]
    assert (right["name"], left["difference"]) == ("Sport", None)
    assert gap["value"] == pytest.approx(right["share"]["value"] - left["share"]["value"])
    assert 0 < gap["low"] < gap["value"] < gap["high"]
    text = printed("prevalence", "study", "--model=m", "--by=metadata.party", "--against=Left")
    assert pd.read_csv(io.StringIO(text)).difference_low[4] == pytest.approx(gap["low"])
    page = signed_in(member).get("/projects/study/models/prevalence/", query | {"csv": 1})
    assert page.content.decode("utf-8-sig").split() == text.split()
    assert client.get(call, query | {"against": "Green"}).status_code == 400


def test_exported_predictions_have_their_reasons_except_on_the_sealed_part():
    project = party_project(60)
    coded = answer_blind(project, ["ann"], limit=12)
    model = predict(project)

    def predictions():
        export = Export(project, Choice("predictions"), by=None)
        return pd.read_csv(io.BytesIO(b"".join(export.start())))

    assert "reason" not in predictions()
    tuning = as_language_model(project, model)
    model.predictions.update(reason="It says so.")
    data = predictions()
    sealed = {int(item.key) for item in coded if item.pk not in tuning}
    assert set(data.item[data.reason.isna()]) == sealed
