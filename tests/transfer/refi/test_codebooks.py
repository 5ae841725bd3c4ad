"""Codebooks of REFI-QDA and Taguette."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from annotation.codebook.spec import builtin_codebook, from_spec
from annotation.errors import InputError
from annotation.formats import Source, read_codebook
from annotation.formats.refi.codebook_writer import as_qdc
from tests.annotation.passages.study import EVIDENCE, RELEVANT, make_study
from tests.factories import api_client, make_member
from tests.needs import shared
from tests.transfer.refi.files import check_schema


def qdc(codes, origin=""):
    start = f'<CodeBook xmlns="urn:QDA-XML:codebook:0:4" origin="{origin}">'
    return Source("c.qdc", f"{start}<Codes>{codes}</Codes><Sets/></CodeBook>".encode())


def paths(question):
    return [(*label.groups, label.name) for label in question.labels]


def test_codes_become_the_labels_of_passages():
    codes = (
        '<Code name="Barriers" isCodable="false"><Code name="Other"/>'
        '<Code name="Cost"><Description>Money&#xB;\x0band time.</Description></Code></Code>'
        '<Code name="Help" isCodable="true"><Code name="Other"/></Code>'
        '<Code name="An empty folder" isCodable="false"/>'
        '<Code name="a|b"/><Code name="A/B"/><Code name="(none)"/><Code name="barriers"/>'
        + "".join(f'<Code name="{n}" isCodable="{int(n > 3)}">' for n in range(1, 7))
        + "</Code>" * 6
    )
    question = read_codebook(qdc(codes), notices=(notices := [])).question()
    assert paths(question) == [
        ("Barriers (2)", "Barriers: Other"),
        ("Barriers (2)", "Cost"),
        ("Help", "Help"),
        ("Help", "Help: Other"),
        *((name,) for name in ("a/b", "A/B (2)", "none", "barriers")),
        *(("1", "2", "3", name) for name in "456"),
    ]
    assert question.kind == "passages"
    assert question.find("Cost").node.definition == "Money  and time."
    assert [notice.rpartition(": ")[2] for notice in notices[::2]] == [
        '"An empty folder".',
        '"5", "6".',
    ]


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (Source("c.qdc", b"label\nA"), "not XML"),
        (Source("c.qdc", b"<html/>"), "no REFI-QDA codebook"),
        (Source("c.qdc", b'<!DOCTYPE a SYSTEM "a.dtd">' + qdc('<Code name="A"/>').data), "DTD"),
        (qdc(""), "no code"),
        (qdc('<Code name="A">' * 2000 + "</Code>" * 2000), "100 levels"),
        (Source("c.csv", b"tag,parent,description,number of highlights\na,b,,1\nb,a,,1"), "100"),
    ],
    ids=range(6),
)
def test_a_bad_file_names_its_cause(file, cause):
    with pytest.raises(InputError, match=cause):
        read_codebook(file)


@pytest.mark.parametrize(
    "file",
    [
        Source(
            "c.csv", b"tag,description,number of highlights,x\nkin,,3\nkin.aunt,Hers,0\nv1.2,,1"
        ),
        Source(
            "c.csv",
            b"tag,parent,description,number of highlights\nkin.aunt,kin,Hers,0\nkin,,,3\nv1.2,,,1",
        ),
        qdc(
            '<Code name="kin"/><Code name="kin.aunt"><Description>Hers</Description></Code>'
            '<Code name="v1.2"/>',
            origin="Taguette 1.4",
        ),
    ],
)
def test_the_tags_of_taguette(file):
    question = read_codebook(file).question()
    assert (question.kind, question.find("kin.aunt").node.definition) == ("passages", "Hers")
    assert paths(question) == [("kin", "kin"), ("kin", "kin.aunt"), ("v1.2",)]


def test_codes_replace_the_labels_of_one_question_and_leave_the_others():
    base = from_spec({"guidelines": "Read.", "questions": [RELEVANT, EVIDENCE]})
    new = read_codebook(qdc('<Code name="Doubt"/>'), base)
    assert [paths(one) for one in new.questions] == [[("Yes",), ("No",)], [("Doubt",)]]
    assert new.guidelines == "Read."
    plain = read_codebook(qdc('<Code name="Doubt"/>'), builtin_codebook("values"))
    assert plain.is_plain and plain.question().multiple


@pytest.mark.django_db
def test_a_saved_codebook_reads_back():
    nested = {"name": "Help", "labels": ["Help", {"name": 'A "<&>', "definition": "x\ny"}]}
    project, ann, _ = make_study(RELEVANT, EVIDENCE | {"labels": ["Yes", nested]})
    data = api_client(ann).get("/api/v1/projects/study/codebook/versions/1/file/qdc/").content
    assert data.count(b'name="Help"') == 1
    back = read_codebook(Source("c.qdc", data), project.codebook)
    assert [*map(paths, back.questions)] == [*map(paths, project.codebook.questions)]
    assert back.question("evidence").find('A "<&>').node.definition == "x\ny"
    check_schema(data, "Codebook.xsd")
    check_schema(as_qdc(builtin_codebook("headlines")), "Codebook.xsd")


@pytest.mark.django_db
def test_the_editor_is_told_what_a_file_loses():
    project, _, _ = make_study(EVIDENCE)
    data = qdc('<Code name="Doubt"/>').data.replace(b"<Sets/>", b'<Sets><Set name="A"/></Sets>')
    reply = api_client(make_member(project, "ada", "admin")).post(
        "/api/v1/projects/study/codebook/preview/",
        {"file": SimpleUploadedFile("c.qdc", data)},
        format="multipart",
    )
    assert reply.data["notices"] == ["c.qdc: Skipped: 1 set of codes."]


@pytest.mark.django_db
def test_the_standards_example(capsys):
    call_command("create_project", "a", "--codebook", shared("data/refi/standard-example.qdc"))
    said = capsys.readouterr().err
    assert 'skipped: "Topics", "Values"' in said
    question = read_codebook(shared("data/refi/standard-example.qdc")).question()
    assert [*question.choices] == ["Economy", "Health care", "Conservatives", "Liberals"]
    assert all(label.node.definition for label in question.labels)
