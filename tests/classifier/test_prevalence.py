import numpy as np
import pytest

from annotation.answers.saves import save_answer
from annotation.items.additions import NewItem, add_items
from annotation.jobs.runner import catch_up
from annotation.models import Assignment
from benchmarks.prevalence import Case, simulate
from classifier.prevalence import report_figures
from classifier.prevalence.corpus import estimate_groups
from classifier.raters import outside
from tests.classifier.corpus import (
    answer_blind,
    catch_up_models,
    topic_items,
    topic_of,
    topic_project,
)
from tests.factories import api_client, make_member, make_project, signed_in
from tests.study import table
from transfer.loading.loads import load_files

pytestmark = [pytest.mark.django_db, pytest.mark.only_on_sqlite]


def share(project, label="Sport"):
    return report_figures(project, project.codebook.question())[label]


def note_loads(project):
    catch_up(project.jobs.filter(kind="note_items"))


@pytest.mark.parametrize("case", [Case(0.05, 100), Case(0.3, 200, documents=True)])
def test_intervals_cover_and_the_model_narrows_them(case):
    outcome = simulate(case, runs=300, random=np.random.default_rng(1))
    assert outcome.coverage >= 0.93
    assert outcome.width < outcome.width_alone


def test_the_sample_alone_gives_the_mean_of_its_answers():
    project = topic_project(gold=0)
    answer_blind(project)
    sport = project.values.get(key=str(project.codebook.question().find("Sport").id))
    answers = Assignment.objects.filter(status="answered")
    figure = share(project)
    assert figure["value"] == pytest.approx(
        answers.filter(answers__measured=sport).count() / answers.count()
    )
    assert figure["low"] < figure["value"] < figure["high"]


def test_no_random_sample_gives_the_reason_and_no_estimate():
    project = topic_project(blind_share=0)
    assert share(project)["value"] is None
    assert "no blind sample" in share(project)["reason"]


def test_a_model_that_overcounts_is_corrected():
    project = topic_project(items=600, gold=0)
    answer_blind(project, ["ann"])
    alone = share(project)

    def eager(item):
        return project.codebook.question().answer(
            ["Sport" if int(item.key) % 6 == 1 else topic_of(item)]
        )

    rows = [(item.pk, eager(item), None) for item in project.items]
    model = outside.store_predictions(project, project.codebook.question(), "x", rows)
    (whole,) = estimate_groups(project, model.asked, model)
    place = project.codebook.question().position[project.codebook.question().find("Sport").id]
    figure, checked = whole.figures[place], project.items.filter(blind=True)
    flagged = [item for item in checked if int(item.key) % 6 in (0, 1, 3)]
    assert whole.raw[place] == 300
    assert figure.value == pytest.approx(np.mean([topic_of(i) == "Sport" for i in flagged]) / 2)
    assert figure.high - figure.low < alone["high"] - alone["low"]


def test_a_later_load_counts_by_its_size_once_the_sample_reaches_it():
    project = topic_project(items=300, gold=0)
    note_loads(project)
    answer_blind(project, ["ann"], label=lambda item: "Sport")
    add_items(project, topic_items(300, start=300))
    note_loads(project)
    assert share(project)["value"] is None
    answer_blind(project, ["ann"], limit=12, label=lambda item: "Money")
    assert share(project)["value"] == pytest.approx(0.5)


def test_items_with_imported_answers_count_as_they_are():
    project = topic_project(items=400, gold=0)
    old, member = (
        project.items.filter(id__in=project.items.order_by("id")[:100]),
        make_member(project, "old"),
    )
    for item in old:
        save_answer(member, item_id=item.pk, labels=["Money"], ahead=-1)
    member.assignments.update(imported=True)
    old.update(blind=False, chance=0)
    answer_blind(project, ["ann"], label=lambda item: "Sport")
    assert share(project)["value"] == pytest.approx(0.75)
    assert share(project, "Money")["value"] == pytest.approx(0.25)


@pytest.mark.parametrize(("imported", "bounds"), [(100, (0.3, 0.3)), (98, (0.3, 0.32)), (60, None)])
def test_imported_answers_give_the_share_if_they_cover_the_corpus(imported, bounds):
    project = topic_project(items=100, gold=0)
    rows = (
        {"item": str(n), "annotator": name, "label": "Sport" if n < 30 else "Money"}
        for n in range(imported)
        for name in ("ann", "ben")
    )
    load_files(project, [table(rows)])
    figure = share(project)
    if bounds:
        assert (figure["low"], figure["high"]) == pytest.approx(bounds)
        assert figure["value"] == pytest.approx(30 / imported)
    else:
        assert figure["value"] is None
        assert "speak only for their own items" in figure["reason"]


def test_groups_through_the_api():
    project = topic_project(items=300)
    answer_blind(project)
    catch_up_models()
    client = api_client(make_member(project, "cat", "curator"))

    def groups(by):
        assert client.get("/api/v1/projects/study/prevalence/", {"by": by}).status_code == 202
        catch_up_models()
        reply = client.get("/api/v1/projects/study/prevalence/", {"by": by}).json()
        assert not reply["updating"]
        return {group["name"]: group for group in reply["groups"]}

    desks = groups("metadata.desk")
    assert {name: group["items"] for name, group in desks.items()} == {"A": 150, "B": 150}
    assert sum(label["raw_count"] for label in desks["A"]["labels"]) == 150
    assert (
        sum(group["checked"] for group in desks.values())
        == project.items.filter(blind=True).count()
    )
    assert groups("month")["2024-02"]["items"] == 29
    assert "Fewer than 10" in groups("day")["2024-01-05"]["reason"]
    assert client.get("/api/v1/projects/study/prevalence/", {"by": "colour"}).status_code == 400


def test_the_page_offers_only_groupings_that_some_item_has():
    items = [NewItem("1", "One"), NewItem("2", "Two", target="Acme"), NewItem("3", "Three")]
    project = make_project(items=items)
    client = signed_in(make_member(project, "cat", "curator"))
    client.get("/projects/study/models/prevalence/")
    catch_up(project.jobs.filter(kind="prevalence"))
    assert [*client.get("/projects/study/models/prevalence/").context["groupings"]] == ["target"]


def test_the_csv_opens_in_excel_with_its_names_intact():
    project = make_project(items=[NewItem("1", "Text", target="=Nestlé")])
    client = signed_in(make_member(project, "cat", "curator"))
    address = "/projects/study/models/prevalence/?by=target&csv=1"
    client.get(address)
    catch_up(project.jobs.filter(kind="prevalence"))
    header, first, *_ = client.get(address).content.decode().splitlines()
    assert header.startswith("\ufeffgroup,items,")
    assert first.startswith("'=Nestlé,1,")
