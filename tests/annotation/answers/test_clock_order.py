"""Who saw what, and what came first, after the server's clock was set back."""

from datetime import timedelta

import pytest
from django.db.models import F

from annotation.answers.exposure import reveal_all
from annotation.answers.reader import with_answer, with_gold
from annotation.errors import ConflictError
from annotation.models import Answer, Assignment, Item, Load
from annotation.work.hands import next_items
from reliability.project.comparisons import against_gold
from tests.factories import answer
from tests.goldstandard.conftest import call, make_team
from tests.transfer.loading.helpers import load
from transfer.loading import uploads

pytestmark = pytest.mark.django_db


def set_clock_back():
    """To the product, that is the same as all that happened so far lying ahead."""
    day = timedelta(days=1)
    Item.objects.update(labelled_at=F("labelled_at") + day)
    Load.objects.update(created_at=F("created_at") + day)
    Answer.objects.update(changed_at=F("changed_at") + day)
    Assignment.objects.update(answered_at=F("answered_at") + day, changed_at=F("changed_at") + day)


def test_an_export_still_counts_as_having_seen_the_answers():
    team = make_team(items=1, per_item=3)
    item = team.answered(0, "Wealth", "Power")
    set_clock_back()
    for member in (team.ana, team.cy):
        reveal_all(member)
    assert not next_items(team.cy)
    answer(team.ana, item, "Power")
    own = Answer.objects.get(assignment__member=team.ana)
    assert own.measured_id != own.value_id


def test_a_decision_still_counts_as_made_with_the_answers_in_view():
    team = make_team(items=1)
    item = team.answered(0, "Wealth", "Power")
    set_clock_back()
    call(team.kim, "post", "decisions/", {"item": item.pk, "labels": ["Wealth"]})
    item.refresh_from_db()
    assert item.state == "decided" and not item.doubted
    answers = with_gold(item.assignments.all(), team.project.codebook.question(), item="item")
    answers = with_answer(answers, team.project.codebook.question())
    assert not answers.filter(against_gold(team.project)).exists()


@pytest.mark.parametrize("work", ["answer", "decision"])
def test_undoing_a_load_still_deletes_no_work_done_since(work):
    team = make_team(items=0)
    load(team.project, "item,text\nnew,Some words.")
    set_clock_back()
    item = Item.objects.get()
    if work == "answer":
        answer(team.ana, item, "Wealth")
    else:
        call(team.kim, "post", "decisions/", {"item": item.pk, "labels": ["Wealth"]})
    with pytest.raises(ConflictError, match="cannot be undone"):
        uploads.remove(team.project.uploads.get(), by=None)
