"""Setting the clock back leaves stored times in the future. Nothing may wait for them."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.work.hands import next_items
from tests.factories import make_member, make_project

pytestmark = pytest.mark.django_db


def test_an_item_that_was_taken_and_left_returns_to_the_pool(monkeypatch):
    project = make_project(items=1, per_item=1, blind_share=0)
    ana, ben = make_member(project, "ana"), make_member(project, "ben")
    assert next_items(ana)
    assert not next_items(ben)
    earlier = timezone.now() - timedelta(days=1)
    monkeypatch.setattr(timezone, "now", lambda: earlier)
    assert next_items(ben)
