"""The manual, as the product serves it."""

import re
from urllib.parse import unquote

from annotation.manual.pages import FIRST_PAGE, PARTS, list_files, list_titles, render_page
from tests.factories import make_member, make_project, signed_in
from tests.needs import ROOT


def test_every_link_into_the_manual_and_inside_it_leads_somewhere():
    links = {("a page", part) for part in PARTS.values()} | {
        (name, name + link if link.startswith("#") else link)
        for name in list_titles()
        for link in re.findall(r'(?:href|src)="(?!https?:)([^"]+)"', render_page(name).html)
    }
    for name in "README.md", "CONTRIBUTING.md", "CHANGELOG.md":
        text = (ROOT / name).read_text(encoding="utf-8")
        links |= {(name, link) for link in re.findall(r"\]\(docs/([^)]+)\)", text)}

    def exists(link):
        name, _, heading = unquote(link).partition("#")
        return name in list_files() and (not heading or f'id="{heading}"' in render_page(name).html)

    assert sorted(pair for pair in links if not exists(pair[1])) == []
    assert not [name for name in list_titles() if ' style="' in render_page(name).html]


def test_the_first_page_leads_to_every_other():
    first = render_page(FIRST_PAGE).html
    assert [name for name in list_titles() if f'href="{name}"' not in first] == [FIRST_PAGE]


def test_a_page_links_to_its_part_and_only_the_manual_is_served(db):
    client = signed_in(make_member(make_project(items=1), "kim", "curator"))
    assert 'href="/help/admins.md#flags"' in client.get("/projects/study/gold/flags/").text
    assert '<h3 id="flags">' in client.get("/help/admins.md").text
    assert client.get("/help/pictures/annotating.png").getvalue().startswith(b"\x89PNG")
    assert client.get("/help/example/codebook.csv").getvalue().startswith(b"variable,")
    assert 'href="walkthrough.md"' in client.get("/help/").text
    assert client.get("/help/nothing.md").status_code == 404
    assert client.get("/help/../README.md").status_code == 404
