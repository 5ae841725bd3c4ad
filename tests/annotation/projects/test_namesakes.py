"""Two projects of one name."""

from annotation.projects.lifecycle import live_projects
from tests.factories import make_member, make_project, signed_in


def test_namesakes_are_told_apart_and_the_name_alone_deletes_neither(db):
    first, second = (make_project(slug, name="My Study", items=1) for slug in ("one", "one-2"))
    ann = signed_in(make_member(first, "ann"))
    make_member(first, "boss", "admin")
    boss = signed_in(make_member(second, "boss", "admin"))
    assert "<code>one-2</code>" in boss.get("/").text
    assert "My Study (one-2) · Intercoder</title>" in boss.get("/projects/one-2/team/").text
    assert "one-2" not in ann.get("/projects/one/").text

    for wrong in ("My Study", "one"):
        refusal = boss.post("/projects/one-2/delete/", {"name": wrong})
        assert "give its short name" in refusal.text and "<code>one</code>" in refusal.text
    boss.post("/projects/one-2/delete/", {"name": "one-2"})
    assert [project.slug for project in live_projects()] == ["one"]
    boss.post("/projects/one/delete/", {"name": "my study"})
    assert not live_projects()
