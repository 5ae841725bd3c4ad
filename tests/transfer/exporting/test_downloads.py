import pytest
from django.core.management import call_command

from annotation.errors import InputError
from annotation.models import Assignment
from tests.browser import serious_violations
from tests.factories import answer, api_client, make_member, make_project
from tests.study import command_line, exported, make_climate_study, make_study, records
from transfer.exporting.exports import Choice, Export

URL = "/api/v1/projects/study/exports/"


@pytest.mark.django_db
def test_a_download_is_audited_and_ends_its_readers_independence():
    project = make_project(items=2)
    ana, kim = make_member(project, "ana"), make_member(project, "kim", "curator")
    seen, unseen = project.items.order_by("id")
    answer(ana, seen, "Wealth")
    response = api_client(kim).get(URL + "answers/", HTTP_ACCEPT="text/csv")
    assert response["Content-Disposition"] == 'attachment; filename="study-answers.csv"'
    assert [row["label"] for row in records(response.getvalue())] == ["Wealth"]
    assert project.audit_entries.get(topic="export").actor == kim
    served = api_client(kim).post("/api/v1/projects/study/next/", {"ahead": 5}).json()
    assert (served["item"]["id"], served["ahead"]) == (unseen.pk, [])
    assert not Assignment.objects.filter(member=kim, item=seen).exists()


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("role", "path", "status", "field"),
    [
        ("annotator", "gold/", 403, None),
        ("curator", "archive/", 403, None),
        ("admin", "archive/", 200, None),
        ("admin", "archive/?pseudonyms=1", 400, "pseudonyms"),
        ("curator", "everything/", 404, None),
        ("curator", "gold/?format=doc", 400, "format"),
        ("curator", "gold/?format=sav", 400, "format"),
        ("curator", "gold/?codes=1", 400, "codes"),
        ("curator", "analysis/?question=tone", 400, "question"),
        ("curator", "analysis/?model=none", 400, "model"),
        ("curator", "gold/?wide=true", 400, "wide"),
        ("curator", "gold/?release=none", 400, "release"),
        ("curator", "answers/?round=3", 400, "round"),
    ],
)
def test_who_may_download_what(role, path, status, field):
    project = make_project()
    response = api_client(make_member(project, "ana", role)).get(URL + path)
    assert response.status_code == status
    assert project.audit_entries.filter(topic="export").exists() == (status == 200)
    assert not field or field in response.json()["fields"]


@pytest.mark.django_db(transaction=True)
def test_the_command_gives_a_header_and_the_reason_when_there_is_nothing(tmp_path, capsys):
    make_project(items=0)
    status, printed, said = command_line(capsys, "export", "study", "--what", "gold")
    assert status == 0 and printed.startswith("item,text,") and printed.count("\n") == 1
    assert "No item has gold yet" in said
    call_command("export", "study", "--what", "answers", "--output", tmp_path / "a.xlsx")
    assert (tmp_path / "a.xlsx").read_bytes().startswith(b"PK")


def test_the_page_downloads_what_is_ticked_and_loads_an_archive(page_for, tmp_path):
    study = make_study()
    kim = study.members.get(name="kim")
    kim.user.is_superuser = True
    kim.user.save()
    page = page_for(kim)
    page.goto("/projects/study/export/")
    assert serious_violations(page) == []

    def download(name):
        with page.expect_download() as started:
            page.get_by_role("button", name=name).click()
        started.value.save_as(path := tmp_path / started.value.suggested_filename)
        return path

    page.get_by_label("One column per annotator").check()
    expected = exported(study, "answers", wide=True, bom=True)
    assert download("Download answers as CSV").read_bytes() == expected
    page.get_by_label("Release").select_option("First cut")
    assert download("Download gold for Excel").name == "study-gold-first-cut.xlsx"
    archive = download("Download the archive")

    page.goto("/archives/")
    page.get_by_label("Archive", exact=True).set_input_files(archive)
    page.get_by_label("Short name").fill("moved")
    page.get_by_role("button", name="Load the project").click()
    page.wait_for_url("**/projects/moved/")
    assert kim.user.memberships.get(project__slug="moved").project.item_count == study.item_count

    climate = make_climate_study()
    page.goto("/projects/climate/export/")
    assert serious_violations(page) == []
    assert "No model has been trained" not in page.content()
    assert download("Download analysis for SPSS").read_bytes().startswith(b"$FL2")
    page.get_by_label("Numeric codes").check()
    page.get_by_label("Fill open items").select_option(index=1)
    expected = exported(climate, "analysis", codes=True, predictions=True, bom=True)
    assert download("Download analysis as CSV").read_bytes() == expected
    assert download("Download answers as CSV").name == "climate-answers.csv"
    page.get_by_role("form", name="Gold").get_by_label("Question").select_option("tone")
    expected = exported(climate, "gold", question="tone", bom=True)
    assert download("Download gold as CSV").read_bytes() == expected


@pytest.mark.django_db
def test_a_link_on_another_site_starts_no_download(client):
    kim = make_member(make_project(), "kim", "curator")
    client.force_login(kim.user)
    for url in ("/projects/study/export/download/?what=gold", URL + "gold/"):
        assert client.get(url, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert kim.project.members.get().saw_labels_at is None


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("what", ["history", "archive"])
def test_a_download_that_is_broken_off_lets_go_of_the_database(what):
    study = make_study()
    pieces = Export(study, Choice(what), by=None).start()
    next(pieces)
    pieces.close()
    assert make_member(study, "lee").name == "lee"


@pytest.mark.django_db
def test_csv_is_not_written_under_another_formats_name_unasked(tmp_path):
    arguments = ("export", make_project().slug, "--what", "gold", "--output", tmp_path / "g.json")
    with pytest.raises(InputError, match=r"not written as \.json"):
        call_command(*arguments)
    assert not (tmp_path / "g.json").exists()
    call_command(*arguments, "--format", "jsonl")
    assert (tmp_path / "g.json").exists()
