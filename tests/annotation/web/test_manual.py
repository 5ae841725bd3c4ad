"""The manual, as the product serves it."""

import re
from urllib.parse import unquote

from annotation.manual.pages import PARTS, list_files, list_titles, render_page
from tests.factories import make_member, make_project, signed_in


def test_every_link_into_the_manual_and_inside_it_leads_somewhere():
    links = {("a page", part) for part in PARTS.values()} | {
        (name, name + link if link.startswith("#") else link)
        for name in list_titles()
        for link in re.findall(r'(?:href|src)="(?!https?:)([^"]+)"', render_page(name).html)
    }

    def exists(link):
        name, _, heading = unquote(link).partition("#")
        return name in list_files() and (not heading or f'id="{heading}"' in render_page(name).html)

    assert sorted(pair for pair in links if not exists(pair[1])) == []
    assert not [name for name in list_titles() if ' style="' in render_page(name).html]


def test_a_page_links_to_its_part_and_only_the_manual_is_served(db):
    client = signed_in(make_member(make_project(items=1), "kim", "curator"))
    assert 'href="/help/admins.md#flags"' in client.get("/projects/study/gold/flags/").text
    assert '<h3 id="flags">' in client.get("/help/admins.md").text
    assert client.get("/help/annotating.png").getvalue().startswith(b"\x89PNG")
    assert client.get("/help/nothing.md").status_code == 404
