import pytest
from django.db import connection

from annotation.models import Member
from annotation.work.hands import next_items
from intercoder.demo.projects import create_demo
from tests.study import command_json, exported, records


@pytest.mark.django_db
def test_the_visitor_gets_suggestions_for_headlines_and_whole_articles_to_code(monkeypatch):
    if connection.vendor != "sqlite":
        pytest.skip("The demo runs on SQLite.")
    monkeypatch.setenv("INTERCODER_EMBEDDINGS", "off")
    create_demo()
    headlines, news = (
        Member.objects.get(project__slug=slug, name="annotator") for slug in ("headlines", "news")
    )
    assert any(served["suggestion"] for served in next_items(headlines, ahead=9))

    assert list(dict(next_items(news)[0]["item"]["shown"])) == ["title", "outlet"]
    rows = records(exported(news.project, "analysis"))
    assert sum(len(row["text"].split()) > 550 for row in rows) == 3
    sources = {cell for row in rows for name, cell in row.items() if name.endswith("_source")}
    assert sources >= {"agreed", "decided", "disputed", "open", "not asked", "annotators"}
    reports = command_json("report", "news")["questions"]
    assert list(reports) == ["relevant", "frames", "tone", "sources"]
    assert all(0.5 < report["alpha"]["value"] < 1 for report in reports.values())
