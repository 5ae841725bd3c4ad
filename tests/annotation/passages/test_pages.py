"""How passages read on the pages that show answers."""

import re

import pytest
from django.utils.html import strip_tags

from annotation.formats import Source
from annotation.jobs.runner import catch_up
from annotation.onboarding import setup
from annotation.projects.forms import NewProjectForm
from goldstandard.decisions.outcomes import decide
from tests.annotation.passages.study import CLAIM, RELEVANT, SOURCE, TEXT, make_study, mark
from tests.factories import api_client, make_member, make_project, signed_in
from tests.transfer.loading.helpers import load

pytestmark = [pytest.mark.django_db, pytest.mark.only_on_sqlite]


def read(member, path):
    html = signed_in(member).get(f"/projects/study/{path}", follow=True).content.decode()
    assert "<b>bold" not in html
    return re.sub(r"\s+", " ", strip_tags(html.replace("<dd>", " <dd>")))


def test_passages_are_quoted_wherever_answers_show():
    project, ann, bob = make_study(items=[TEXT, f"{TEXT} Again."], blind_share=0)
    ada, (item, empty) = make_member(project, "ada", "admin"), project.items.order_by("id")
    mark(ann, item, SOURCE, CLAIM | {"note": "<b>bold</b>"})
    mark(bob, item, SOURCE)
    mark(ann, empty)
    api, releases = api_client(ada), []
    for number, gold in enumerate([[], [SOURCE, CLAIM]]):
        decide(ada, item_id=item.pk, answers={"evidence": gold})
        releases.append(api.post("/api/v1/projects/study/releases/", {"name": f"r{number}"}).data)

    both = "Source “Dr Lee” Claim “the sea is rising”"
    assert f"{both} &lt;b&gt;bold" in read(ann, "my-answers/")
    assert "Nothing to mark" in read(ann, "my-answers/")
    assert "You Only 1 in common Gold Claim “the sea is rising” and 1 in common" in read(
        bob, "feedback/"
    )
    assert "No differences so far" in read(ann, "feedback/")
    old, new = (one["id"] for one in releases)
    for path in (
        f"items/{item.pk}/",
        "items/",
        "gold/decisions/",
        f"gold/releases/compare/?old={old}&new={new}",
    ):
        assert both in read(ada, path), path


@pytest.mark.parametrize(
    ("passages", "is_right"),
    [
        ([SOURCE | {"note": "Who?"}, CLAIM], True),
        ([SOURCE | {"start": 3}, CLAIM | {"start": CLAIM["start"] + 4}], True),
        ([SOURCE], False),
        ([SOURCE, CLAIM | {"label": "Critic"}], False),
        ([one | {"start": 0, "end": len(TEXT)} for one in (SOURCE, CLAIM)], False),
        ([], False),
    ],
)
def test_training_takes_passages_that_are_nearly_golds(passages, is_right):
    project, ann, _ = make_study(items=[TEXT, "More."], blind_share=0)
    ada, item = make_member(project, "ada", "admin"), project.items.order_by("id").first()
    decide(ada, item_id=item.pk, answers={"evidence": [SOURCE, CLAIM]})
    setup.add_training_items(ada, count=1)
    client, sent = api_client(ann), {"evidence": passages}
    served = client.post("/api/v1/projects/study/next/").data
    body = {"item": served["item"]["id"], "answers": sent}
    feedback = client.post("/api/v1/projects/study/answers/", body).json()["feedback"]
    assert (feedback["right"], feedback["gold"]) == (is_right, {"evidence": [SOURCE, CLAIM]})


def test_a_download_of_passages_is_not_the_export_that_ends_a_study():
    project, _, _ = make_study()
    signed_in(make_member(project, "ada", "admin")).get("/projects/study/passages.csv").getvalue()
    assert project.audit_entries.latest("id").topic == "download"


def test_documents_are_split_into_paragraphs_for_marking():
    project, _, _ = make_study(items=[])
    load(project, Source("talk.txt", b"It is dear. I stay away.\n\nThey do not listen."))
    texts = project.items.order_by("id").values_list("text", flat=True)
    assert list(texts) == ["It is dear. I stay away.", "They do not listen."]


def test_the_report_of_a_lone_question_opens_on_its_own_pages():
    project, ann, bob = make_study(items=[TEXT])
    ada, item = make_member(project, "ada", "admin"), project.items.get()
    assert "No answers yet" in read(ada, "reliability/")
    mark(ann, item, SOURCE, CLAIM)
    mark(bob, item, SOURCE)
    read(ada, "reliability/")
    catch_up()
    assert "F1" in read(ada, "reliability/labels/")
    paper = read(ada, "reliability/paper/")
    assert "Unitizing" in paper
    assert "each of 1 question" not in paper
    assert "All questions" not in paper


def test_a_new_project_can_start_with_passages():
    sent = {"name": "New", "slug": "new", "source": "typed", "labels": "Claim", "kind": "passages"}
    form = NewProjectForm(sent)
    form.is_valid()
    assert [label.name for label in form.codebook().with_passages[0].labels] == ["Claim"]


def test_other_projects_do_not_load_the_scripts():
    ada = make_member(make_project(codebook={"questions": [RELEVANT]}), "ada", "admin")
    for path in ("annotate/", "gold/"):
        assert b"/passages" not in signed_in(ada).get(f"/projects/study/{path}").content
