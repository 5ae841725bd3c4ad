"""A project goes out as .qdpx, and comes back the same."""

import datetime
import io
import zipfile
from xml.etree import ElementTree

import pytest
from django.core.management import call_command

import intercoder
from annotation.answers.exposure import reveal_all
from annotation.codebook.spec import to_spec
from annotation.errors import InputError
from annotation.formats import read_codebook
from annotation.formats.refi import project_writer
from annotation.items.additions import NewItem
from annotation.models import Project
from tests.annotation.passages.study import EVIDENCE, RELEVANT, make_study, marked
from tests.factories import answer, api_client, make_member, make_project
from tests.transfer.loading.helpers import load
from tests.transfer.refi.files import check_schema, exported, figures, holdings, quoted, zipped

pytestmark = pytest.mark.django_db

TEXTS = [
    "\ufeff 😀 Dr Lee\r\nsays <b>&\x0b the sea\ris 😀 rising.\r\n",
    "Dr Lee is on the sea.",
    "Dr Lee left the sea alone.",
    "Nobody read this.",
]
QUESTIONS = (
    RELEVANT | {"cannot_tell": True},
    EVIDENCE | {"ask_if": {"relevant": ["Yes"]}},
    {"name": "topics", "multiple": True, "labels": ["Yes", {"name": "Tax", "valence": True}]},
    {"name": "sources", "kind": "number", "required": False},
    {"name": "remark", "kind": "text", "required": False},
)


@pytest.fixture
def study():
    first = NewItem(
        "a\x01", TEXTS[0], "Shell", "Day 1", datetime.date(2024, 2, 1), {"date": "x", "<\x02": "y"}
    )
    project, ann, bob = make_study(*QUESTIONS, items=[first, *TEXTS[1:]])
    one, two, three, _ = project.items.order_by("id")

    def give(member, item, *quotes, **others):
        passages = [marked(quote, "Claim", item.text, note="a\n<b>") for quote in quotes]
        answer(member, item, **{"relevant": ["Yes"], "topics": [], "evidence": passages} | others)

    give(ann, one, "Dr Lee", "sea\ris 😀 rising", topics=["Yes", "Tax - Negative"], sources=2.5)
    give(bob, one, "Lee\r\nsays", remark="Odd\x0b")
    give(ann, two)
    give(bob, two)
    give(ann, three, "the sea")
    give(bob, three, relevant=["(cannot tell)"], evidence=None)
    # Reliability keeps the answer that she gave before she saw the others.
    reveal_all(ann)
    give(ann, three, "Dr Lee")
    return project


def parts(file):
    archive = zipfile.ZipFile(io.BytesIO(file.data))
    return {name: archive.read(name) for name in archive.namelist()}


def loaded_anew(file, **options):
    project = make_project("again", codebook=read_codebook(file), items=0)
    load(project, file, **options)
    return project


@pytest.mark.also_on_postgresql
@pytest.mark.parametrize(("offsets", "most_files"), [("", 10), ("utf16", 10), ("", 0)])
def test_everything_comes_back(study, monkeypatch, offsets, most_files):
    monkeypatch.setattr(project_writer, "MOST_TEXT_FILES", most_files)
    file = exported(study, offsets=offsets)
    again = loaded_anew(file)
    assert holdings(again) == holdings(study)
    assert holdings(study)["answers"] != holdings(study)["measured"]
    assert to_spec(again.codebook) == to_spec(study.codebook)
    assert figures(again) == figures(study)
    assert load(study, file).load is None
    assert file.data == exported(study, offsets=offsets).data
    check_schema(parts(file)["project.qde"], "Project.xsd")


@pytest.mark.parametrize(
    ("offsets", "encoding", "size"), [("", "utf-32-le", 4), ("utf16", "utf-16-le", 2)]
)
def test_what_another_program_reads(study, offsets, encoding, size):
    files = parts(exported(study, "answers", offsets=offsets, pseudonyms=True))
    assert all(name == name.lower() for name in files)
    assert not any(b"\r" in data or b'"ann"' in data for data in files.values())
    root = ElementTree.fromstring(files["project.qde"])
    guids = [one.get("guid") for one in root.iter() if one.get("guid")]
    assert len(guids) == len(set(guids))
    source = root.find(".//{*}TextSource")
    text = files[source.get("plainTextPath").replace("internal://", "sources/")].decode()
    found = []
    for one in source.findall("{*}PlainTextSelection"):
        start, end = (size * int(one.get(name)) for name in ("startPosition", "endPosition"))
        found.append(text.encode(encoding)[start:end].decode(encoding))
        assert one.get("creatingUser") == one.find("{*}Coding").get("creatingUser")
    assert found == ["Dr Lee", "sea\nis 😀 rising", "Lee\nsays"]
    assert (len(source.findall("{*}Coding")), len(source.findall("{*}VariableValue"))) == (4, 5)


def test_after_another_program_the_codings_and_gold_come_back_without_the_record(study):
    files = parts(exported(study, offsets="utf16"))
    files["project.qde"] = files["project.qde"].replace(b'origin="Intercoder', b'origin="NVivo')
    again = make_project("again", codebook=study.codebook, items=0)
    load(again, zipped(files), empty="missing")
    assert quoted(again)["a\ufffd", "ann"] == ["Dr Lee", "sea\nis 😀 rising"]
    assert sorted(again.members.values_list("name", flat=True)) == ["ann", "bob"]
    assert holdings(again)["gold"]["2", "relevant"] == ["Yes"]


def test_a_damaged_record_is_refused(study):
    files = parts(exported(study))
    (name,) = (name for name, data in files.items() if data.startswith(b'{"format"'))
    with pytest.raises(InputError, match="Intercoder record"):
        load(study, zipped(files | {name: files[name].replace(b'"Shell"', b"[1]")}))


def test_commands_and_a_plain_project(tmp_path):
    project = make_project(items=6)
    ann, bob = make_member(project, "ann"), make_member(project, "bob")
    for number, item in enumerate(project.items.order_by("id")):
        answer(ann, item, *["Power", "Wealth"][: number % 3])
        answer(bob, item, *["Power"][: number % 3])
    call_command("export", "study", "--output", path := tmp_path / "study.qdpx")
    call_command("load", "again", path)
    again = Project.objects.get(slug="again")
    assert (holdings(again), figures(again)) == (holdings(project), figures(project))
    assert intercoder.agreement(path)["alpha"] == figures(project)[""]["alpha"]
    with pytest.raises(InputError, match="with --what"):
        call_command("export", "study")


def test_an_empty_project_is_valid():
    file = exported(make_study({"name": "n", "kind": "number"}, items=[])[0])
    check_schema(parts(file)["project.qde"], "Project.xsd")


def test_a_download_reveals_the_answers_and_refuses_what_it_cannot_hold(study):
    kim, address = make_member(study, "kim", "curator"), "/api/v1/projects/study/exports/"
    client = api_client(kim)
    for path in ("history/?format=qdpx", "answers/?format=qdpx&wide=1", "gold/?offsets=utf16"):
        assert client.get(address + path).status_code == 400
    assert api_client(study.members.get(name="ann")).get(address + "project/").status_code == 403
    assert client.get(address + "project/").getvalue() == exported(study).data
    kim.refresh_from_db()
    assert kim.saw_labels_at and study.audit_entries.filter(topic="export", actor=kim).count() == 1
