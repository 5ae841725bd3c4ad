"""What the study's own report says of its pilots, its people and its groups."""

import pytest

from annotation.codebook.levels import title_of_level
from annotation.codebook.spec import builtin_codebook, from_spec, to_spec
from annotation.editor.versions import publish
from annotation.rounds.pilots import end_pilot
from reliability.dashboard import html
from reliability.project.figures import project_report
from reliability.report.advice import find_most_different
from tests.annotation.rounds.teams import begin, make_team, run_pilot, slips, truth, work
from tests.factories import CLIMATE, api_client, make_member, signed_in

pytestmark = pytest.mark.django_db


def test_the_methods_paragraph_tells_of_the_pilots_that_were_answered():
    project, admin, ada, ben = make_team()
    end_pilot(run_pilot(project, ada, ben, items=12), by=None)
    publish(project, from_spec(to_spec(project.codebook) | {"guidelines": "New."}), by=None)
    end_pilot(begin(project, "Unanswered"), by=None)
    second = begin(project, "Pilot 2")
    for member in (ada, ben):
        work(member, truth, at_most=9)
    end_pilot(second, by=admin)
    work(ada, truth, at_most=8)
    work(ben, slips, at_most=8)
    said = "The codebook was tried in 2 pilots of 12 and 9 items, and revised after 1 of them."
    assert project_report(project)["methods"].startswith(said)
    agreed = project_report(project, {"round": second.number})
    assert "was tried" not in agreed["methods"]
    assert [step["title"] for step in agreed["advice"]] == ["Go on as you are"]


def test_the_summary_of_several_questions_says_once_what_was_set_aside():
    project, admin, ada, ben = make_team(6, codebook=CLIMATE)
    cy = make_member(project, "cy")
    for member in (cy, ada, ben):
        work(member, lambda item: {"relevant": ["No"], "sources": item["id"]}, at_most=3)
    api_client(admin).patch(f"/api/v1/projects/study/members/{cy.pk}/", {"set_aside": True})
    page = signed_in(admin).get("/projects/study/reliability/").text
    assert page.count("The work of 1 annotator was set aside (3 answers)") == 1


def test_high_agreement_on_few_items_is_not_headed_as_unreliable():
    questions = [{"name": name, "labels": ["A", "B"]} for name in ("one", "two")]
    project, _, ada, ben = make_team(30, codebook={"questions": questions})
    first = project.items.order_by("id")[0].pk
    for member, slip in ((ada, None), (ben, first)):

        def answers(item, slip=slip):
            return {key: ["AB"[(item["id"] + (item["id"] == slip)) % 2]] for key in ("one", "two")}

        work(member, answers)
    title = html.card(project_report(project))["title"]
    assert title == "People agree well, but on too few items to be sure"


def test_headlines_that_were_stored_without_a_word_for_groups_keep_their_factors():
    spec = to_spec(builtin_codebook("headlines"))
    del spec["group_word"]
    assert title_of_level(from_spec(spec).question(), "factor_valence") == "Factor and valence"
    for word in ("theme", "group"):
        stored = to_spec(from_spec(spec | {"group_word": word}))
        assert title_of_level(from_spec(stored).question(), "factor") == word.title()


def test_nobody_is_singled_out_for_a_disagreement_between_two():
    project, _, ada, ben = make_team(30)
    work(ada, truth, at_most=20)
    work(ben, slips, at_most=10)
    work(make_member(project, "cy"), truth)
    work(ben, truth)
    report = project_report(project)
    assert sorted(one["alpha_without"]["value"] for one in report["by_annotator"])[1:] == [1, 1]
    assert find_most_different(report) is None
