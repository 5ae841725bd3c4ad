"""Starting a project from a sheet of answers."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from playwright.sync_api import expect

from annotation.errors import InputError
from annotation.formats import ReadOptions
from annotation.formats.sheet_questions import read_sheet_codebook
from annotation.jobs.runner import catch_up
from annotation.models import Answer, Project
from tests.annotation.formats.files import csv
from tests.browser import serious_violations
from tests.factories import api_client, make_member, make_project
from tests.transfer.loading.helpers import gold, load

pytestmark = pytest.mark.django_db

SHEET = "id,text,coder,tone,<b>topic,words\n" + "".join(
    f"{n},Text {n},{name},{99 if n == 3 else (n + shift) % 3 + 1},{topics[n % 3]},{n * 7 + shift}\n"
    for n in range(14)
    for shift, name, topics in (
        (0, "Ana", ("Tax", "Tax|War", "War")),
        (1, "Bo", ("tax.", "War", "War")),
    )
)


def superuser():
    member = make_member(make_project(items=0), "root", "admin")
    member.user.is_superuser = True
    member.user.save()
    return member


def test_the_command_previews_and_then_loads_what_it_showed(tmp_path, capsys):
    (path := tmp_path / "coding.csv").write_text(SHEET)
    arguments = ("start_project", "new", path, "--odd-codes=missing", "--scale=tone=ordinal")
    call_command(*arguments, "--preview")
    assert capsys.readouterr().out.splitlines() == [
        'tone (26 answers): one label, ordinal, optional: "1", "2", "3"',
        '<b>topic (28 answers): any number of labels: "Tax", "War"',
        "words (28 answers): a number",
    ]
    assert not Project.objects.exists()
    call_command(*arguments)
    assert "Loaded 14 items and 82 answers." in capsys.readouterr().out
    with pytest.raises(InputError, match='There is a project "new" already'):
        call_command(*arguments)
    assert Project.objects.get().item_count == 14


def test_a_sheet_that_cannot_be_loaded_leaves_no_project(tmp_path):
    (path := tmp_path / "a.csv").write_text("id,text,coder,label\n1,A,Ana,x\n1,B,Bo,y")
    with pytest.raises(InputError, match="has two texts"):
        call_command("start_project", "new", path)
    assert not Project.objects.exists()


@pytest.mark.parametrize(
    ("sheet", "golds"),
    [
        ("text,sentiment\nA,good\nB,bad", ["good", "bad"]),
        ("text,coder1,coder2,final\nA,good,bad,bad\nB,good,good,good", ["bad", "good"]),
        ("id,text,coder,mood\n1,A,Ana,good\n1,A,Bo,good\n2,B,Ana,bad\n2,B,Bo,good", ["good"]),
    ],
)
def test_one_variable_makes_a_plain_codebook(sheet, golds):
    found = read_sheet_codebook([csv(sheet)], ReadOptions())
    project = make_project(codebook=found.codebook, items=0)
    load(project, sheet, **vars(found.options))
    assert project.codebook.is_plain
    assert list(gold(project).values()) == golds


def test_the_api_previews_and_creates_and_says_when_texts_are_lacking():
    client = api_client(superuser())

    def post(text, **options):
        sent = {"file": SimpleUploadedFile("coding.csv", text.encode()), **options}
        return client.post("/api/v1/sheet-projects/", sent, "multipart")

    assert post(SHEET).json()["choices"] == {"odd_codes": ["missing", "labels"]}
    shown = post(SHEET, odd_codes="missing").json()
    assert (shown["questions"][0]["name"], shown["slug"]) == ("tone", None)
    assert post(SHEET, odd_codes="missing", create=True).json()["slug"] == "coding"
    catch_up(Project.objects.get(slug="coding").jobs.filter(kind="load"))
    assert Answer.objects.exclude(value=None).count() == 82
    bare = post("id,coder1,coder2\n1,a,b", create=True, name="Bare")
    assert (bare.status_code, bare.json()["load"]) == (201, None)
    assert "no texts" in bare.json()["notices"][-1]


@pytest.mark.usefixtures("files_read_in_process")
def test_a_measured_file_becomes_a_project(page_for, transactional_db):
    page = page_for(superuser())
    page.goto("/agreement/")
    file = {"name": "coding.csv", "mimeType": "text/csv", "buffer": SHEET.encode()}
    page.get_by_label("File of answers").set_input_files(file)
    page.get_by_role("button", name="Measure").click()
    page.get_by_role("button", name="Not coded").click()
    page.get_by_role("button", name="Start a project from it").click()
    expect(page.get_by_role("heading", name="The new project's questions")).to_be_visible()
    page.get_by_label("The project's name").fill("Speeches")
    page.get_by_label("Scale of tone").select_option("Ordinal")
    expect(page.get_by_role("cell", name="One label, ordinal")).to_be_visible()
    expect(page.get_by_role("rowheader", name="<b>topic")).to_be_visible()
    assert serious_violations(page) == []
    assert Project.objects.count() == 1
    page.get_by_label("The project's name").press("Enter")
    page.wait_for_url("**/projects/speeches/loads/*/")
    project = Project.objects.get(slug="speeches")
    catch_up(project.jobs.filter(kind="load"))
    expect(page.get_by_text("Loaded 14 items and 82 answers.")).to_be_visible()
    assert project.codebook.question("tone").scale == "ordinal"
