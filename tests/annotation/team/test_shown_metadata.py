"""Annotators see the metadata that admins have chosen, and nothing else of it."""

import pytest

from annotation.items.additions import NewItem
from annotation.projects.project_settings import MAX_SHOWN, show_metadata
from annotation.work.payloads import describe_item
from tests.factories import api_client, make_member, make_project, signed_in

pytestmark = pytest.mark.django_db
API = "/api/v1/projects/study/"


def test_only_chosen_metadata_is_sent():
    metadata = {"outlet": "The <b>Post</b>", "year": 2020, "title": "", "stance": "Secret"}
    project = make_project(items=[NewItem("1", "Text", metadata=metadata)])
    ann, boss = api_client(make_member(project, "ann")), make_member(project, "boss", "admin")

    def shown():
        served = ann.post(f"{API}next/")
        assert b"Secret" not in served.content
        project.refresh_from_db()
        assert describe_item(project.items.get()) == served.data["item"]
        return served.data["item"]["shown"]

    assert shown() == []
    admin = api_client(boss)
    assert admin.patch(API, {"shown_metadata": ["year", "title"]}).status_code == 200
    show_metadata(project, ["outlet", "year"], by=None)
    assert shown() == [["year", "2020"], ["outlet", "The <b>Post</b>"]]
    too_many = admin.patch(API, {"shown_metadata": [str(n) for n in range(MAX_SHOWN + 1)]})
    assert list(too_many.data["fields"]) == ["shown_metadata"]

    page, url = signed_in(boss), "/projects/study/settings/"
    assert 'value="stance"' in page.get(url).text
    settings = {"name": "study", "per_item": 2, "blind_share": 20, "blind_coders": 2}
    page.post(url, settings | {"shown_metadata": ["year"]})
    assert shown() == [["year", "2020"]]
    page.post(url, settings)
    assert shown() == admin.get(API).data["shown_metadata"] == []
