"""A question of passages breaks no page, call, export or job, also as a codebook's only one."""

import pytest
from django.urls import NoReverseMatch, reverse

from annotation.jobs.runner import catch_up
from goldstandard.decisions.outcomes import decide
from tests.access.test_routes import PLAIN, routes
from tests.annotation.passages.study import (
    CLAIM,
    EVIDENCE,
    RELEVANT,
    SOURCE,
    TEXT,
    make_study,
    mark,
)
from tests.factories import api_client, make_member, signed_in

pytestmark = pytest.mark.django_db

TABLES = ("answers", "gold", "analysis", "history", "predictions", "archive")


@pytest.mark.parametrize("others", [[], [RELEVANT]], ids=["alone", "beside labels"])
def test_everything_can_be_read(others):
    project, ann, bob = make_study(*others, EVIDENCE, items=[f"{TEXT} {n}" for n in range(4)])
    admin, rest = make_member(project, "ada", "admin"), {"relevant": ["Yes"]} if others else {}
    disputed, decided, agreed, empty = project.items.order_by("id")
    for item in (disputed, decided, agreed):
        mark(ann, item, SOURCE, CLAIM | {"note": "<b>bold</b>"}, **rest)
        mark(bob, item, SOURCE, *[CLAIM] * (item == agreed), **rest)
    mark(ann, empty, **rest)
    mark(bob, empty, **rest)
    decide(admin, item_id=decided.pk, answers={"evidence": [CLAIM]})
    api = f"/api/v1/projects/{project.slug}"
    release = api_client(admin).post(f"{api}/releases/", {"name": "first"}).data["id"]
    catch_up()
    assert not project.jobs.exclude(error="").exists()

    known = PLAIN | {"slug": project.slug, "item": decided.pk, "item_id": disputed.pk}
    known |= {"old_id": release, "new_id": release, "assignment": ann.assignments.first().pk}
    urls = []
    for name, parameters in routes():
        variants = [{"what": what} for what in TABLES] if "what" in parameters else [{}]
        for variant in variants if "slug" in parameters else ():
            try:
                urls.append(reverse(name, kwargs={p: (known | variant)[p] for p in parameters}))
            except (KeyError, NoReverseMatch):
                continue
    assert len(urls) > 60
    for member, some in ((admin, urls), (ann, [u for u in urls if "feedback" in u or "my" in u])):
        client = signed_in(member)
        client.raise_request_exception = False
        failed = []
        for url in some:
            reply = client.get(url, {"question": "evidence"} if others else {})
            if reply.streaming:
                b"".join(reply.streaming_content)
            failed += [url] * (reply.status_code >= 500)
        assert not failed
