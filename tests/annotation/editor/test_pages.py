import pytest

from annotation.codebook.spec import from_spec, to_spec
from annotation.editor.descriptions import guidelines_html
from tests.browser import serious_violations
from tests.factories import answer, api_client, make_member, make_project, signed_in

API = "/api/v1/projects/study/codebook/"


def test_guidelines_run_no_script_and_fetch_nothing():
    html = guidelines_html("# T\n<script>x</script> [a](javascript:x) ![i](http://x.test/i) **b**")
    assert html.startswith("<h3>T</h3>")
    assert "<strong>b</strong>" in html
    assert not any(bad in html for bad in ("<script", 'href="javascript', "<img"))


@pytest.mark.django_db
def test_annotators_read_what_changed_before_they_go_on():
    project = make_project()
    admin, coder = make_member(project, "boss", "admin"), make_member(project, "a")

    def publish(by, guidelines):
        codebook = to_spec(project.codebook) | {"guidelines": guidelines}
        return api_client(by).post(API, {"codebook": codebook, "note": "Please <read>"})

    assert publish(coder, "Mine").status_code == 403
    assert publish(admin, "Be brief.").status_code == 201
    client, changes = signed_in(coder), "/projects/study/codebook/changes/"
    assert "Please &lt;read&gt;" in client.get(changes).text
    publish(admin, "Be kind.")
    assert client.post(changes, {"version": 2}).url == "/projects/study/annotate/"
    assert "Be <del>brief</del><ins>kind</ins>." in client.get(changes).text
    assert api_client(coder).post(f"{API}changes/", {"version": 99}).json()["since"] == 3
    assert client.get(changes).url == "/projects/study/annotate/"
    assert len(api_client(coder).get(f"{API}versions/").json()["results"]) == 3


def test_editing_in_the_browser(page_for, tmp_path):
    labels = {"labels": ["Spam", "Junk", "Ham", "Unused"], "differences": [["Spam", "Ham", 0.5]]}
    project = make_project(codebook=from_spec(labels), items=2)
    admin = make_member(project, "boss", "admin")
    first, second = project.items.order_by("id")
    answer(admin, first, "Junk")
    answer(admin, second, "Ham")
    page = page_for(admin)
    page.goto("/projects/study/codebook/edit/")

    def click(name):
        page.get_by_role("button", name=name, exact=True).click()

    def publish():
        click("Publish")
        page.wait_for_url("**/versions/")
        project.refresh_from_db()
        return {node.name: node for node in project.codebook.categories.values()}

    page.get_by_label("Name", exact=True).fill("Advert")
    click("Junk")
    page.get_by_label("Merged into").select_option("Advert")
    click("Ham")
    click("Retire (it is in use)")
    click("Unused")
    click("Delete")
    click("Add a label")
    page.keyboard.type("<b>Scam")
    page.get_by_label("Guidelines").fill("Be **quick**")
    page.locator("#guidelines-preview strong").wait_for()
    page.reload()
    assert serious_violations(page) == []
    click("Review and publish")
    nodes = publish()
    assert [*nodes] == ["Advert", "Junk", "Ham", "<b>Scam"]
    assert (nodes["Junk"].merged_into, nodes["Ham"].retired, nodes["<b>Scam"].id) == (1, True, 5)
    assert to_spec(project.codebook)["differences"] == [["Advert", "Ham", 0.5]]

    page.goto("/projects/study/codebook/versions/1/")
    with page.expect_download() as download:
        page.get_by_role("link", name="Save as a spreadsheet").click()
    download.value.save_as(tmp_path / "first.xlsx")
    page.goto("/projects/study/codebook/edit/")
    page.set_input_files("#file", tmp_path / "first.xlsx")
    nodes = publish()
    assert [*nodes] == ["Spam", "Junk", "Ham", "Unused"]
    assert (nodes["Junk"].merged_into, nodes["Ham"].retired) == (None, False)
