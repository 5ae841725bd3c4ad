"""A queue counts the items that it keeps from a curator who may still be given them."""

import pytest
from playwright.sync_api import expect

from annotation.models import Item
from annotation.work.holds import release
from tests.factories import answer
from tests.goldstandard.conftest import call, make_team


def team_with_two_hidden():
    """Kim annotates too. Two items have one answer and a flag, and a third is disputed."""
    team = make_team(items=4)
    team.answered(2, "Wealth", "Power")
    # Each save holds a next item, which could fill the places that are needed here.
    release(team.project)
    answer(team.kim, team.items[3], "Power")
    for index in (0, 1):
        item = team.answered(index, "Wealth")
        call(team.ana, "post", "my-flags/", {"item": item.pk})
    return team


@pytest.mark.django_db
def test_each_queue_counts_what_it_hides_and_tells_no_label():
    team = team_with_two_hidden()

    def hidden(member, query="", **body):
        reply = call(member, "post", f"queue/?{query}", {"count_hidden": True} | body)
        return tuple(reply["hidden"].values())

    assert hidden(team.kim, "flagged=true") == (2, True)
    assert hidden(team.lee, "flagged=true") == (0, True)
    for label in ("Wealth", "Power"):
        assert hidden(team.kim, f"flagged=true&label={label}") == (2, False)
    for queue in ("disputes", "consistency", "spot_check"):
        assert hidden(team.kim, queue=queue) == (0, True)
    Item.objects.filter(pk=team.items[0].pk).update(doubted=True)
    assert hidden(team.kim, queue="consistency") == (1, True)
    assert hidden(team.kim, queue="consistency", ground="objection") == (0, True)


def test_the_page_gives_the_number_and_does_not_say_that_all_is_decided(page_for):
    page = page_for(team_with_two_hidden().kim)
    page.goto("/projects/study/gold/?flagged=true")
    expect(page.locator("#left-out")).to_contain_text("2 items are hidden from this queue")
    expect(page.get_by_text("Nothing more for you just now")).to_be_visible()
