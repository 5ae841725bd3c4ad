"""Made-up REFI-QDA files, and what a project holds."""

import io
import zipfile

import pytest

from annotation.answers.reader import gold_of
from annotation.codebook.values import from_key, to_json
from annotation.formats import Source
from annotation.models import Answer
from reliability.project.figures import project_report
from tests.needs import shared
from transfer.exporting.exports import Choice, Export

CODES = '<Code guid="{C1}" name="Claim" isCodable="true"/><Code guid="c2" name="Source"/>'
USERS = '<Users><User guid="U1" name="Ana"/><User guid="u2" name="Bo"/></Users>'


def zipped(files, name="p.qdpx", method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return Source(name, data.getvalue())


def qdpx(sources, files=(), *, origin="", codes=CODES, users=USERS, before="", after=""):
    xml = (
        f'<Project xmlns="urn:QDA-XML:project:1.0" name="Sea" origin="{origin}">{users}'
        f"<CodeBook><Codes>{codes}</Codes></CodeBook>{before}<Sources>{sources}</Sources>{after}"
        "</Project>"
    )
    return zipped({"project.qde": xml, **dict(files)})


def source(name, inside="", text=None):
    """A source with this text in it, or else with its text in `NAME.txt`."""
    if text is None:
        start = f'<TextSource guid="{name}" name="{name}" plainTextPath="internal://{name}.txt">'
    else:
        start = f'<TextSource guid="{name}" name="{name}"><PlainTextContent>{text}'
        start += "</PlainTextContent>"
    return f"{start}{inside}</TextSource>"


def coding(code="c1", user="u1"):
    who = f' creatingUser="{user}"' if user else ""
    return f'<Coding{who}><CodeRef targetGUID="{code}"/></Coding>'


def selection(start, end, inside=None, more=""):
    place = f'startPosition="{start}" endPosition="{end}" {more}'
    return (
        f"<PlainTextSelection {place}>{coding() if inside is None else inside}</PlainTextSelection>"
    )


def exported(project, what="project", **options):
    export = Export(project, Choice(what, "qdpx", **options), by=None)
    return Source(export.file_name, b"".join(export.start()))


def check_schema(xml, name):
    etree = pytest.importorskip("lxml.etree")
    schema = etree.XMLSchema(etree.parse(shared("data", "refi", name)))
    schema.assertValid(etree.fromstring(xml))


def answers(project, column="value"):
    """Each value as the API gives it, by item, annotator and question."""
    project.refresh_from_db()
    questions = project.codebook.by_id
    found = Answer.objects.filter(assignment__item__project=project).values_list(
        "assignment__item__key", "assignment__member__name", "question", f"{column}__key"
    )
    return {
        (item, name, questions[id].name): to_json(questions[id], from_key(questions[id], key))
        for item, name, id, key in found
        if key is not None
    }


def quoted(project):
    """What each person marked, as quotations, by item and annotator."""
    texts = dict(project.stored_items.values_list("key", "text"))
    return {
        (item, name): [texts[item][one["start"] : one["end"]] for one in passages]
        for (item, name, question), passages in answers(project).items()
        if project.codebook.question(question).kind == "passages"
    }


def holdings(project):
    """All that must survive a round trip."""
    project.refresh_from_db()
    fields = ("key", "text", "target", "document__name", "date", "metadata")
    return {
        "items": list(project.items.order_by("id").values_list(*fields)),
        "answers": answers(project),
        "measured": answers(project, "measured"),
        "gold": {
            (item, one.name): to_json(one, from_key(one, key))
            for one in project.codebook.questions
            for item, key in gold_of(project, one).values_list("item__key", "value__key")
        },
    }


def figures(project):
    """The headline figures of each question."""
    project.refresh_from_db()
    report = project_report(project)
    keys = ("basis", "alpha", "f1_exact", "f1_overlap", "labels")
    return {
        name: {key: one[key] for key in keys if key in one}
        for name, one in report.get("questions", {"": report}).items()
    }
