"""What a search says in the end, when it took several pages and the last one is empty."""

import pytest

from annotation.web import stretches
from tests.annotation.searches import searched
from tests.factories import answer, make_member, make_project, signed_in

pytestmark = pytest.mark.django_db
BASE = "/projects/study/"
NEXT_LINK = r'href="([^"]+)"[^>]*>(?:Older|Next|Search further)<'


@pytest.fixture
def project(monkeypatch):
    monkeypatch.setattr(stretches, "SEARCH_SECONDS", 0)
    monkeypatch.setattr(stretches, "FIRST_STRETCH", 2)
    return make_project(items=[f"Text {n}" + " rare" * (n == 4) for n in range(9)])


def answer_all(member):
    for item in member.project.items.order_by("id"):
        answer(member, item, "Wealth")


@pytest.mark.parametrize(
    ("page", "name", "nothing", "no_more"),
    [
        ("items/", "q", "No item matches", "No further item matches"),
        ("my-answers/", "search", "Nothing matches", "No more answers match"),
    ],
)
def test_nothing_at_all_is_told_from_nothing_more(project, page, name, nothing, no_more):
    curator = make_member(project, "cy", "curator")
    answer_all(curator)
    client = signed_in(curator)
    for last in (
        searched(client, BASE + page, {name: "nowhere"}),
        searched(client, BASE + page, {name: "nowhere"}, goes_on=NEXT_LINK),
    ):
        assert nothing in last and "Back to the" not in last
    first_found = searched(client, BASE + page, {name: "rare"})
    assert "Text 4 rare" in first_found and "Back to the" not in first_found
    last = searched(client, BASE + page, {name: "rare"}, goes_on=NEXT_LINK)
    assert no_more in last and "Back to the" in last


def test_someone_who_never_differed_is_told_so(project):
    ana, bo = make_member(project, "ana"), make_member(project, "bo")
    answer_all(ana)
    answer_all(bo)
    assert "No differences so far" in searched(signed_in(ana), f"{BASE}feedback/")


def test_items_that_an_earlier_page_hid_are_not_denied(project):
    ana, _ = make_member(project, "ana"), make_member(project, "bo")
    curator = make_member(project, "cy", "curator")
    project.members.update(annotates=True)
    answer(ana, project.items.earliest("id"), "Wealth")
    last = searched(signed_in(curator), f"{BASE}items/", {"label": "Wealth"})
    assert "No item can be shown to you" in last
