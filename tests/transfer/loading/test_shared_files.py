"""Researchers' files give the right reading or the right question, by command, page and API."""

import json
from io import StringIO
from typing import NamedTuple

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from annotation.errors import InputError
from annotation.formats import ReadOptions, read_variables
from annotation.formats.sheet_questions import read_sheet_codebook
from annotation.items.additions import NewItem
from annotation.jobs.runner import catch_up
from tests.factories import api_client, make_member, make_project, signed_in
from tests.needs import shared
from transfer.loading.forms import CorrectionForm

pytestmark = [
    pytest.mark.django_db,
    pytest.mark.only_on_sqlite,
    pytest.mark.usefixtures("files_read_in_process"),
]


class Case(NamedTuple):
    # The reader's questions in order: each option, and the answer to it.
    asked: dict = {}
    # By variable. If None, cases/expected.json has it.
    alpha: dict | None = None
    # Part of the message, if it cannot go into a project.
    unloadable: str = ""
    # What only a load asks, or does not ask since it has a codebook.
    asked_by_load: dict | None = None


NO_ITEMS, GAPS = "has no text column", {"odd_codes": "missing"}
DANCE = (0.4402, 0.5429, 0.2321, 0.3490)
TABLES = {
    "cases/blank-labels.csv": Case({"empty": "missing"}, asked_by_load={}),
    "cases/coders-in-rows-no-names-a.csv": Case({"layout": "rows"}),
    "cases/codes-per-sentence-a.csv": Case(unloadable="repeats a label"),
    "cases/extra-rows-a.xlsx": Case(),
    "cases/file-per-coder-a.zip": Case(),
    "cases/label-lists-a.csv": Case(),
    "cases/label1-label2.csv": Case({"layout": "columns"}, {}, asked_by_load={}),
    "cases/missing-code-a.csv": Case(GAPS, asked_by_load={"map": "99="}),
    "cases/missing-word-a.csv": Case(GAPS, asked_by_load={"map": "None="}),
    "cases/mturk-a.csv": Case(),
    "cases/prodigy-ignore.jsonl": Case(),
    "cases/prodigy-two-targets.jsonl": Case(),
    "cases/qualtrics.csv": Case(),
    "cases/recal2-a.csv": Case(unloadable=NO_ITEMS),
    "cases/several-variables-a.csv": Case(),
    "cases/sheet-per-coder-a.xlsx": Case(),
    "cases/stats-package-a.sav": Case(unloadable=NO_ITEMS),
    "cases/survey-a.csv": Case(),
    "cases/ticks-a.csv": Case(),
    "cases/vote-counts-a.csv": Case(unloadable="holds counts of votes"),
    "data/wild/dance_agreement.xlsx": Case(
        alpha=dict(
            zip(("Dance", "Dancer's gender", "Observer's gender", "Location"), DANCE, strict=True)
        ),
        unloadable=NO_ITEMS,
    ),
    "data/wild/dance_irr_data.csv": Case(
        GAPS,
        dict(zip(("dance_pres", "gender", "observers", "location"), DANCE, strict=True)),
        unloadable=NO_ITEMS,
    ),
    "data/wild/ecosent_icr_data.csv": Case(alpha={"Economisch": 0.6434, "Toon_Kop": 0.5512}),
    "data/wild/ecosent_manual_coding.csv": Case(alpha={"": 0.6563}),
    "data/wild/labelstudio_sentiment_tone.json": Case(alpha={"sentiment": None, "tone": None}),
    "data/wild/prodigy_pydata_2023.jsonl": Case(alpha={"": 0.5477}),
}
DOCUMENTS = (
    *("sentences-a.txt", "transcript-a.srt", "transcript-furniture-a.docx", "news-export-a.txt"),
)


class RefusedError(Exception):
    def __init__(self, message, field=None):
        super().__init__(message)
        self.field = field


def right(path):
    return json.loads(shared("cases", "expected.json").read_text("utf-8"))[path.name]["right"]


def uploaded(path):
    return SimpleUploadedFile(path.name, path.read_bytes())


def command(name, *arguments, **options):
    flags = [f"--{option.replace('_', '-')}={value}" for option, value in options.items()]
    try:
        call_command(name, *arguments, *flags, stdout=(printed := StringIO()), stderr=StringIO())
    except InputError as error:
        raise RefusedError(str(error), error.field) from None
    return printed.getvalue()


def measure_by_command(member, path, options):
    return json.loads(command("agreement", path, "--json", **options))


def measure_by_page(member, path, options):
    sent = {"file": uploaded(path), "download": "report.json", **options}
    reply = signed_in(member).post("/agreement/", sent)
    if shown := reply.context:
        raise RefusedError(shown["problem"], "question" in shown and shown["question"].field)
    return json.loads(reply.getvalue())


def measure_by_api(member, path, options):
    sent = {"file": uploaded(path), **options}
    reply = api_client(member).post("/api/v1/agreement/", sent, "multipart")
    if reply.status_code != 200:
        raise RefusedError(reply.json()["message"], next(iter(reply.json()["fields"]), None))
    return reply.json()


def load_by_command(member, path, options):
    command("load", member.project.slug, path, **options)


def load_by_page(member, path, options):
    client = signed_in(member)
    address = client.post("/projects/study/loads/", {"files": uploaded(path)}).url

    def press(**changes):
        catch_up(member.project.jobs.filter(kind="load"))
        form = CorrectionForm(member.project.uploads.latest("id"))
        client.post(address, {one.name: one.value() for one in form if one.value()} | changes)

    for option, value in options.items():
        press(**{"label0": "(not coded)"} if option == "map" else {option: value})
    press(start="")
    check_loaded(member)


def load_by_api(member, path, options):
    sent = {"files": uploaded(path), **options}
    reply = api_client(member).post("/api/v1/projects/study/loads/", sent, "multipart")
    assert reply.status_code == 202
    check_loaded(member)


def check_loaded(member):
    catch_up(member.project.jobs.filter(kind="load"))
    upload = member.project.uploads.latest("id")
    if upload.status != "loaded":
        raise RefusedError(upload.problem["message"], upload.problem["field"])


LOADERS = (load_by_command, load_by_page, load_by_api)


def after_answering(asked, way, member, path):
    """Check that each question comes in turn, and return the result once all are answered."""
    options = {}
    for option, answer in asked.items():
        with pytest.raises(RefusedError) as refused:
            way(member, path, options)
        assert refused.value.field == option or option == "map"
        options[option] = answer
    return way(member, path, options)


def check_figures(report, path, case):
    if case.alpha is None:
        expected = right(path).get("questions") or {"": right(path)}
    else:
        expected = {name: {"alpha": alpha} for name, alpha in case.alpha.items()}
    for name, figures in expected.items():
        found = report["questions"][name] if name else report
        alpha = figures.get("alpha", figures.get("alpha_masi"))
        assert found["alpha"]["value"] == pytest.approx(alpha, abs=1e-4)
        for count in figures.keys() & {"annotators", "answers"}:
            assert found[count] == figures[count]


@pytest.mark.parametrize("name", TABLES)
def test_a_table_is_measured_alike_everywhere(name):
    path, member = shared(*name.split("/")), make_member(make_project(items=0), "root", "admin")
    for way in (measure_by_command, measure_by_page, measure_by_api):
        check_figures(after_answering(TABLES[name].asked, way, member, path), path, TABLES[name])


@pytest.mark.parametrize("way", LOADERS)
@pytest.mark.parametrize("name", TABLES)
def test_a_table_loads_into_a_project_of_its_questions(name, way):
    path, case = shared(*name.split("/")), TABLES[name]
    options = ReadOptions(**case.asked)
    found = read_sheet_codebook([path], options)
    rows = next(iter(read_variables([path], options, need="answers").values())).rows()
    items = [] if found.has_texts else [NewItem(key, f"Text {key}") for key in rows.item.values]
    member = make_member(make_project(codebook=found.codebook, items=items), "root", "admin")
    if case.unloadable:
        with pytest.raises(RefusedError, match=case.unloadable):
            way(member, path, {})
    else:
        after_answering(
            case.asked if case.asked_by_load is None else case.asked_by_load, way, member, path
        )
        check_figures(json.loads(command("report", "study", "--json")), path, case)


@pytest.mark.parametrize("way", LOADERS)
@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document_gives_its_sentences(name, way):
    member, path = make_member(make_project(items=0), "root", "admin"), shared("cases", name)
    way(member, path, {})
    member.project.refresh_from_db()
    items, expected = member.project.items.order_by("id"), right(path)
    assert [item.text for item in items] == expected["sentences"]
    assert sorted({str(item.date) for item in items if item.date}) == expected.get("dates", [])


@pytest.mark.parametrize("way", LOADERS)
def test_a_second_annotators_file_never_replaces_the_first_unasked(way):
    folder = shared("cases", "coder-files-loaded-a")
    labels = (folder / "codebook.txt").read_text("utf-8").split()
    member = make_member(make_project(codebook={"labels": labels}, items=0), "root", "admin")
    way(member, folder / "coder1.csv", {})
    with pytest.raises(RefusedError, match="if each file is one person's answers"):
        way(member, folder / "coder2.csv", {})
    for name in ("coder1", "coder2"):
        way(member, folder / f"{name}.csv", {"annotator_name": name})
    check_figures(json.loads(command("report", "study", "--json")), folder, Case())


@pytest.mark.parametrize("way", [*LOADERS, measure_by_command, measure_by_page, measure_by_api])
def test_labels_of_regions_are_refused(way):
    member = make_member(make_project(items=0), "root", "admin")
    with pytest.raises(RefusedError, match="a label for a region"):
        way(member, shared("cases", "label-studio-regions.json"), {})
