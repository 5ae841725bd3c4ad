"""Loading other programs' projects."""

import csv
import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from annotation.errors import ChoiceError, InputError, UnknownLabelsError
from annotation.formats import ReadOptions, Source, read_codebook
from annotation.formats.refi.project_file import ProjectFile
from annotation.jobs.runner import catch_up
from annotation.models import Project
from tests.annotation.passages.study import EVIDENCE, make_study
from tests.factories import api_client, make_member, make_project, signed_in
from tests.needs import shared
from tests.transfer.loading.helpers import load
from tests.transfer.refi.files import (
    answers,
    coding,
    qdpx,
    quoted,
    selection,
    source,
    zipped,
)

pytestmark = [pytest.mark.django_db, pytest.mark.only_on_sqlite]

LINES = [f"😀 Line {word} ends here." for word in ("alpha", "bravo", "charlie", "delta", "echo")]
WORDS = [line.split()[2] for line in LINES]
TWO_READERS = qdpx(
    source("a", selection(0, 3) + selection(4, 7, coding("c2", "u2")), "The sea rises.")
    + source("b", selection(0, 3), "The end.")
)


def started(file, **options):
    project = make_project(codebook=read_codebook(file), items=0)
    return project, " ".join(load(project, file, **options).summary["notices"])


def counted_as(origin, *, utf16, line_break, last=0, named=False):
    """A text with CRLF and a byte order mark, whose selections count in this way."""
    counted, inside = line_break.join(LINES), ""
    for word in WORDS:
        before = counted[: counted.index(word)]
        start = len(before.encode("utf-16-le")) // 2 if utf16 else len(before)
        inside += selection(start, start + len(word) - last, more=f'name="{word * named}"')
    files = {"SOURCES/A.TXT": "\ufeff" + "\r\n".join(LINES)}
    return qdpx(source("a", inside), files, origin=origin)


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize(
    ("origin", "utf16", "line_break", "last", "is_usual"),
    [
        ("NVivo for Windows 12.6", True, "\r\n", 0, True),
        ("ATLAS.ti 24", False, "\n", 0, True),
        ("QualCoder 3.6", False, "\n", 0, True),
        ("MAXQDA 24", False, "\r\n", 0, True),
        ("MAXQDA 24", True, "\n", 0, False),
        ("NVivo for Mac", False, "\n", 0, False),
        ("", False, "\r\n", 1, False),
    ],
)
def test_each_way_of_counting(origin, utf16, line_break, last, is_usual, named):
    file = counted_as(origin, utf16=utf16, line_break=line_break, last=last, named=named)
    project = ProjectFile(file, ReadOptions())
    (text,) = project.texts
    assert text.text == "\n".join(LINES)
    assert [text.text[slice(*one.span)] for one in text.codings] == WORDS
    assert ("fits better" in project.notices[0]) != is_usual


def test_careless_selections_do_not_change_the_counting_and_an_option_does():
    text = "word " * 50
    inside = "".join(selection(n, n + (3 if n < 40 else 4)) for n in range(0, 250, 5))
    (read,) = ProjectFile(qdpx(source("a", inside, text)), ReadOptions()).texts
    assert read.codings[-1].span == (245, 249)
    file = counted_as("NVivo", utf16=True, line_break="\r\n")
    project = ProjectFile(file, ReadOptions(offsets="code-points-lf"))
    assert project.texts and "give --offsets" in project.notices[0]


def test_it_asks_who_read_a_text_and_marked_nothing():
    project = make_project(codebook=read_codebook(TWO_READERS), items=0)
    with pytest.raises(ChoiceError, match=r'"Bo" in "b".*--empty missing or --empty none'):
        load(project, TWO_READERS)
    load(project, TWO_READERS, empty="missing")
    marked = {("a", "Ana"): ["The"], ("a", "Bo"): ["sea"], ("b", "Ana"): ["The"]}
    assert quoted(project) == marked
    summary = load(project, TWO_READERS, empty="none").summary
    assert quoted(project) == marked | {("b", "Bo"): []}
    assert (summary["items"], summary["answers"], summary["answers_known"]) == (0, 1, 3)


def test_notes_metadata_whole_codings_and_what_is_skipped():
    value = '<VariableValue><VariableRef targetGUID="{}"/><TextValue>{}</TextValue></VariableValue>'
    note = '<Description>Why?</Description><NoteRef targetGUID="N1"/>'
    inside = (
        selection(2, 5, note + coding(user="") + coding("c2"), 'creatingUser="{U2}"')
        + selection(0, 1, "")
        + selection(5, 6)
        + selection(3, 99)
        + selection(2, 5, coding("gone"))
        + coding("c2")
        + value.format("v1", "2024")
    )
    file = qdpx(
        source("a", inside, "  The sea")
        + source("A2", selection(0, 4), "Same name").replace('name="A2"', 'name="a"')
        + '<TextSource name="far" plainTextPath="absolute:///t.txt"/>'
        + '<TextSource name="near" plainTextPath="relative:///t.txt"/>'
        + '<TextSource name="up" plainTextPath="internal://../../elsewhere.txt"/>'
        + '<PDFSource name="Report"><Representation plainTextPath="internal://t.txt">'
        + f"{selection(0, 3)}</Representation></PDFSource>"
        + '<AudioSource name="Tape"><Transcript><PlainTextContent>So it is</PlainTextContent>'
        + '<SyncPoint guid="p" position="3"/><SyncPoint guid="q" position="5"/>'
        + f'<TranscriptSelection fromSyncPoint="p" toSyncPoint="q">{coding()}'
        + f"</TranscriptSelection></Transcript><AudioSelection>{coding()}</AudioSelection>"
        + "</AudioSource>",
        {"sources/t.txt": "PDF words"},
        before='<Variables><Variable guid="v1" name="year"/><Variable guid="v2" name="age"/>'
        f'</Variables><Cases><Case name="Kim">{value.format("v2", 40)}'
        '<SourceRef targetGUID="A"/></Case></Cases>',
        after='<Notes><Note guid="n1"><PlainTextContent>A memo</PlainTextContent></Note>'
        '<Note guid="n2"/></Notes><Sets><Set name="Pilot"><MemberSource targetGUID="a"/></Set>'
        "</Sets><Description>Read twice.</Description>",
    )
    project, said = started(file, empty="missing")
    assert quoted(project) == {
        ("a", "Ana"): ["The"],
        ("a", "Bo"): ["The"],
        ("a (2)", "Ana"): ["Same"],
        ("Report", "Ana"): ["PDF"],
        ("Tape", "Ana"): ["it"],
    }
    given = answers(project)
    assert given["a", "Bo", "passages"] == [
        {"start": 2, "end": 5, "label": "Claim", "note": "Why?\n\nA memo"}
    ]
    assert (given["a", "Ana", "whole text"], given["a", "Bo", "whole text"]) == (["Source"], [])
    metadata = {"year": "2024", "age": "40", "case": "Kim", "sets": "Pilot"}
    assert project.items.get(key="a").metadata == metadata
    assert project.codebook.guidelines == "Read twice."
    for words in (
        'outside the file, which is never read: "far", "near"',
        'missing from the file: "up"',
        *("1 selection with no code", "1 coding outside", "1 coding of nothing but", "1 memo"),
        *("1 coding with a code that", "1 recording", "1 coding of pictures"),
    ):
        assert words in said


def test_codes_are_matched_to_an_existing_codebook_and_texts_to_its_items():
    project, _, _ = make_study(EVIDENCE | {"labels": ["claim", "Voice"]}, items=["The sea rises."])
    with pytest.raises(UnknownLabelsError, match='lacks: "Source"'):
        load(project, TWO_READERS, empty="missing")
    load(project, TWO_READERS, empty="missing", map=("Source=Voice",))
    assert answers(project)["1", "Bo", "evidence"] == [{"start": 4, "end": 7, "label": "Voice"}]
    load(project, qdpx(source("c", coding(), " All of it ")))
    assert quoted(project)["c", "Ana"] == ["All of it"]
    with pytest.raises(InputError, match="no question that takes them"):
        load(make_project("plain"), TWO_READERS)


def encrypted():
    data = bytearray(TWO_READERS.data)
    data[data.index(b"PK\1\2") + 8] |= 1
    return Source("p.qdpx", bytes(data))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Source("p.qdpx", TWO_READERS.data[:-30]), "damaged"),
        (encrypted, "password"),
        (lambda: zipped({"a.txt": "x"}), "one .qde file, and has 0"),
        (lambda: zipped({"a.qde": '<!DOCTYPE a [<!ENTITY b "c">]><Project/>'}), "has a DTD"),
        (lambda: zipped({"a.qde": "<Project><Sources>"}), "not XML"),
        (lambda: zipped({"a.qde": " " * 60_000_000}), "unpacked, is over the limit of 50 MB"),
        (lambda: zipped({"a.qde": "<Project/>"}, method=zipfile.ZIP_BZIP2), "unusual"),
        (
            lambda: qdpx(source("a", coding()) * 20, {"a.txt": "x" * 4_000_000}),
            "unpacked, is over",
        ),
        (lambda: qdpx(source("a"), {"a.txt": "café".encode("cp1252")}), "give --encoding"),
        (lambda: qdpx(source("a"), {"a.txt": "a\0"}), "NUL"),
        (lambda: qdpx(source("a", selection("1.5", 3), "text")), '"1.5", which is no whole'),
        (lambda: qdpx(source("a")), "no text to load.*missing"),
    ],
    ids=range(12),
)
def test_a_bad_file_names_its_cause_and_stores_nothing(make, cause):
    project, _, _ = make_study(items=[])
    with pytest.raises(InputError, match=cause):
        load(project, make())
    assert not project.stored_items.exists()


def test_the_page_asks_shows_passages_and_keeps_none_of_them():
    project, _, _ = make_study(items=[])
    client = signed_in(make_member(project, "ada", "admin"))
    file = SimpleUploadedFile("p.qdpx", TWO_READERS.data)
    address = client.post("/projects/study/loads/", {"files": file}).url
    assert 'name="choice" value="none"' in client.get(address).text
    assert (
        "The <mark>sea</mark> rises." in client.post(address, {"choice": "none"}, follow=True).text
    )
    client.post(address, {"empty": "none", "split": "paragraphs", "start": ""})
    catch_up()
    assert len(quoted(project)) == 4
    assert "sea" not in str(project.uploads.get().preview)


def test_a_call_starts_a_project_from_the_file_alone():
    admin = make_member(make_project(items=0), "root", "admin")
    admin.user.is_superuser = True
    admin.user.save()
    sent = {"file": SimpleUploadedFile("p.qdpx", TWO_READERS.data), "empty": "none", "create": True}
    made = api_client(admin).post("/api/v1/sheet-projects/", sent, format="multipart").json()
    assert [(one["labels"], one["answers"]) for one in made["questions"]] == [
        (["Claim", "Source"], 4)
    ]
    catch_up()
    assert len(quoted(Project.objects.get(slug=made["slug"]))) == 4


def test_agreement_needs_no_project_and_joins_each_coders_copy(tmp_path):
    for user, end in (("u1", 3), ("u2", 7)):
        texts = (source(n, selection(0, end, coding(user=user)), "The sea rises.") for n in "ab")
        (tmp_path / f"{user}.qdpx").write_bytes(qdpx("".join(texts)).data)
    call_command(
        "agreement",
        *sorted(tmp_path.glob("*.qdpx")),
        "--json",
        stdout=(out := io.StringIO()),
    )
    report = json.loads(out.getvalue())
    assert (report["f1_exact"]["value"], report["f1_overlap"]["value"]) == (0, 1)


def test_a_project_of_nvivo(capsys):
    call_command("load", "nvivo", shared("data/refi/nvivo12-windows-masked.qdpx"))
    assert "UTF-16 units, with a Windows line break as 2. Of" in capsys.readouterr().err
    project = Project.objects.get()
    with shared("data/refi/nvivo12-windows-masked.passages.csv").open() as file:
        expected = {tuple(row.values()) for row in csv.DictReader(file)}
    found = {
        (item, name, str(one["start"]), str(one["end"]), one["label"])
        for (item, name, _), passages in answers(project).items()
        for one in passages
    }
    assert found == expected and len(found) > 300
    assert (project.item_count, len(project.codebook.question().labels)) == (2, 151)


def test_a_project_of_atlas_ti_without_its_texts(capsys):
    call_command("load", "atlas", shared("data/refi/atlasti8-mac-no-sources.qdpx"))
    project = Project.objects.get()
    assert (project.item_count, len(project.codebook.question().labels)) == (0, 14)
    assert "with 9 codings as missing from the file" in capsys.readouterr().err
