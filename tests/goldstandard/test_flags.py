"""A flag reaches a curator, whatever the state of its item."""

import pytest

from goldstandard.decisions.outcomes import decide, undo
from tests.factories import answer, api_client, make_member, make_project, signed_in

pytestmark = pytest.mark.django_db
API, PAGE = "/api/v1/projects/study/", "/projects/study/gold/flags/"


class Flagged:
    """An item on which two people agree, and which one of them has flagged."""

    def __init__(self, *, agreed=True):
        self.project = project = make_project(items=1, blind_share=0)
        self.ann, bob = make_member(project, "ann"), make_member(project, "bob")
        self.kim = make_member(project, "kim", "curator")
        self.item, self.api = project.items.get(), api_client(self.kim)
        for member in (self.ann, bob)[: 1 + agreed]:
            answer(member, self.item, "Power")
        self.flag("Cut <b>off</b>")

    def flag(self, comment):
        api_client(self.ann).post(f"{API}my-flags/", {"item": self.item.pk, "comment": comment})

    def listed(self, query=""):
        return self.api.get(f"{API}flags/{query}").json()["results"]


@pytest.mark.also_on_postgresql
def test_a_flag_waits_until_a_curator_decides_after_it():
    study = Flagged()
    (flag,) = study.listed()
    assert (flag["state"], flag["comment"], flag["annotator"]) == ("agreed", "Cut <b>off</b>", None)
    assert "Cut &lt;b&gt;off" in signed_in(study.kim).get(PAGE).text
    decision = decide(study.kim, item_id=study.item.pk, labels=["Power"])
    assert (len(study.listed()), len(study.listed("?decided=true"))) == (0, 1)
    undo(study.kim, decision_id=decision.pk)
    assert len(study.listed()) == 1
    decide(study.kim, item_id=study.item.pk, labels=["Wealth"])
    study.flag("And the gold is wrong")
    assert len(study.listed()) == study.api.post(f"{API}queue/?flagged=on").data["left"] == 1


def test_clearing_leaves_the_item_alone_and_never_takes_a_newer_flag():
    study = Flagged(agreed=False)
    page, (seen,) = signed_in(study.kim), study.listed()
    study.flag("Also the wrong language")
    stale = page.post(PAGE, {"flag": seen["id"], "given_at": seen["given_at"]}, follow=True)
    assert "has changed since you saw it" in stale.text
    (flag,) = stale.context["flags"]
    sent = {"flag": flag["id"], "given_at": flag["given_at"].isoformat()}
    assert f'value="{sent["given_at"]}"' in stale.text
    assert "Cleared the flag" in page.post(PAGE, sent, follow=True).text
    assert study.api.post(f"{API}flags/{flag['id']}/clear/").data == {"cleared": False}
    study.item.refresh_from_db()
    assert (study.listed(), study.item.flagged, study.item.vacancies) == ([], False, 1)
    case = study.api.get(f"{API}gold/{study.item.pk}/").data
    assert case["answers"][0]["comment"] == "Also the wrong language"


def test_a_comment_is_kept_from_a_curator_who_may_still_be_given_its_item():
    study = Flagged(agreed=False)
    assert study.api.post(f"{API}next/").data["item"]["id"] == study.item.pk
    assert study.listed()[0]["comment"] is None
    assert "Cut &lt;" not in signed_in(study.kim).get(PAGE).text
    assert not study.kim.assignments.get().exposed
    signed_in(study.kim).post(f"/projects/study/gold/items/{study.item.pk}/")
    assert study.listed()[0]["comment"] == "Cut <b>off</b>"
