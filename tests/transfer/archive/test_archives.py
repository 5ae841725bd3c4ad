import gzip
import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import models

from annotation.errors import InputError
from annotation.jobs.runner import catch_up
from annotation.models import Item, Project, Suggestion
from annotation.work.hands import next_items
from classifier.training.new_version import train_project
from goldstandard.decisions.outcomes import undo
from tests.classifier.corpus import topic_project
from tests.factories import api_client, make_member, make_project
from tests.study import command_json, exported, figures, make_climate_study, make_study
from transfer.archive import archive_writer, tables
from transfer.archive.archive_loader import unpack

# Columns that could hold the ids of rows, and have been checked not to. Questions' ids stay.
WITHOUT_IDS = {
    "annotation.project": {"seed", "shown_metadata"},
    "annotation.member": {"cursor", "former_names"},
    "annotation.codebookversion": {"spec"},
    "annotation.round": {"sending"},
    "annotation.item": {"metadata", "fingerprint", "rank", "ask"},
    "annotation.value": {"digest"},
    "annotation.revision": {"answers"},
    "annotation.seentext": {"fingerprint"},
    "annotation.assignment": {"suggestion", "asked", "due"},
    "annotation.suggestion": {"partial"},
    "goldstandard.batch": {"histogram"},
    "classifier.predictor": {"curve", "forward_test", "comparison"},
    "classifier.acceptance": {"cut"},
    "classifier.weightspiece": {"data"},
    "classifier.prediction": {"partial"},
    "classifier.annotatorcomparison": {"figures"},
    "classifier.splittext": {"fingerprint"},
    "classifier.promptexample": {"answers"},
    "classifier.run": {"cap", "tokens", "adjustments"},
    "classifier.reply": {"answers"},
}


def moved(project, slug="moved", change=lambda data: data):
    return unpack(io.BytesIO(change(exported(project, "archive"))), name="a.intercoder", slug=slug)


def edited(edit):
    def change(data):
        lines = [json.loads(line) for line in gzip.decompress(data).split(b"\n")[:-1]]
        edit(lines)
        return gzip.compress("".join(json.dumps(line) + "\n" for line in lines).encode())

    return change


def test_every_model_is_archived_or_left_out_on_purpose():
    assert set(tables.NOT_ARCHIVED) <= set(map(tables.label, tables.backed_up()))
    archived = tables.archived()
    for table in archived:
        name = tables.label(table)
        assert tables.path_to_project(table), f"Tie {name} to a project, or put it in NOT_ARCHIVED."
        for field in tables.columns(table):
            column = f"{name}.{field.name}"
            if field.is_relation:
                assert field.null or tables.target(field) in archived, column
            elif type(field) in (models.JSONField, models.BigIntegerField, models.BinaryField):
                assert column in tables.LOOSE_IDS | tables.ID_MARKS or (
                    field.name in WITHOUT_IDS.get(name, ())
                ), f"Say whether {column} holds ids, which change when a project moves."


@pytest.mark.django_db
def test_a_project_arrives_whole_with_every_figure():
    study = make_study()
    study.principal = study.members.get(name="kim")
    study.save(update_fields=["principal"])
    study.documents.first().assignees.add(study.principal)
    copy = moved(study)

    for table in tables.archived():
        if tables.label(table) != "annotation.auditentry":
            counts = [
                archive_writer.rows_of(table, project.pk).count() for project in (study, copy)
            ]
            assert counts[0] == counts[1], table
    for what, options in (
        *((what, {}) for what in ("answers", "history", "gold", "predictions")),
        ("gold", {"release": "First cut", "splits": True}),
    ):
        assert exported(copy, what, **options) == exported(study, what, **options)
    reports = [command_json("report", slug) for slug in ("study", "moved")]
    keys = set(reports[0]) - {"computed_at", "by_annotator", "advice"}  # they hold members' ids
    assert figures(reports[1], keys) == figures(reports[0], keys)
    assert copy.principal == copy.members.get(name="kim")
    for suggestion in Suggestion.objects.filter(item__project=copy):
        assert suggestion.examples == [suggestion.item_id]

    decision = copy.decisions.get(outcome="gold")
    undo(copy.principal, decision_id=decision.pk)
    assert Item.objects.get(pk=decision.item_id).state != "decided"
    assert study.decisions.get(outcome="gold").item.state == "decided"


@pytest.mark.django_db
def test_so_does_one_with_several_questions():
    study = make_climate_study()
    copy = moved(study)
    catch_up(copy.jobs.filter(kind__in=["settle", "redraw"]))
    for what, options in (
        *((what, {}) for what in ("answers", "history", "gold", "predictions")),
        ("analysis", {"predictions": True}),
        ("gold", {"release": "First cut", "splits": True}),
    ):
        assert exported(copy, what, **options) == exported(study, what, **options)
    before, after = (command_json("report", slug)["questions"] for slug in ("climate", "moved"))
    assert list(map(figures, after.values())) == list(map(figures, before.values())) != []

    decision = copy.decisions.get(outcome="gold")
    undo(copy.members.get(name="kim"), decision_id=decision.pk)
    assert decision.item.golds.get(question=4).state == "disputed"


@pytest.mark.django_db(transaction=True)
def test_a_trained_model_moves_along_and_goes_on_suggesting():
    study = topic_project()
    train_project(study)
    catch_up()
    copy = moved(study)
    catch_up()
    assert copy.predictors.count() == study.predictors.count()
    assert exported(copy, "predictions") == exported(study, "predictions")
    hand = next_items(make_member(copy, "ana"), ahead=10)
    assert any(served["suggestion"] for served in hand)


@pytest.mark.django_db
def test_nobody_gets_in_by_sharing_a_name():
    study = make_study()
    ana = study.members.get(name="ana")
    assert not moved(study).members.exclude(user=None).exists()
    assert api_client(ana).post("/api/v1/projects/moved/next/").status_code == 404


@pytest.mark.django_db
def test_a_name_that_is_taken_is_refused_even_if_its_project_is_empty():
    study = make_project()
    empty = make_project("empty", codebook="headlines", items=0)
    lee = make_member(empty, "lee", "curator")
    for slug in ("empty", "study"):
        with pytest.raises(InputError, match=f'There is a project "{slug}" already'):
            moved(study, slug)
    assert Project.objects.get(slug="empty").codebook.name == empty.codebook.name
    assert api_client(lee).get("/api/v1/projects/empty/items/").json()["results"] == []


@pytest.mark.django_db
def test_a_name_that_is_taken_while_the_archive_loads_is_refused():
    class Slow(io.BytesIO):
        def read(self, *size):
            if not Project.objects.filter(slug="late").exists():
                make_project("late", items=0)
            return super().read(*size)

    with pytest.raises(InputError, match='There is a project "late" already'):
        unpack(Slow(exported(make_project(), "archive")), name="a.intercoder", slug="late")
    assert dict(Project.objects.values_list("slug", "item_count")) == {"study": 10, "late": 0}


def _point_outside(lines):
    start = next(
        n
        for n, line in enumerate(lines)
        if isinstance(line, dict) and line.get("table") == "annotation.assignment"
    )
    lines[start + 1][0][lines[start]["columns"].index("member")] = 10**6


@pytest.mark.django_db(transaction=True)
def test_a_damaged_or_newer_archive_is_refused_and_leaves_nothing():
    study = make_study()
    for change, message in (
        (lambda data: data[: len(data) * 9 // 10], "damaged or cut short"),
        (lambda data: data[:-6] + b"wrong!", "damaged or cut short"),
        (lambda data: b"item,text\n1,a", "not an Intercoder archive"),
        (edited(lambda lines: lines.pop()), "damaged or cut short"),
        (edited(_point_outside), "damaged or cut short"),
        (edited(lambda lines: lines[0].update(intercoder=2)), "newer version"),
        (edited(lambda lines: lines[0]["migrations"].append(["annotation", "9999"])), "9999"),
        (edited(lambda lines: lines[0].update(kind="backup")), "use restore"),
    ):
        with pytest.raises(InputError, match=message):
            moved(study, change=change)
        assert (Project.objects.count(), Item.objects.count()) == (1, study.item_count)


@pytest.mark.django_db
def test_only_an_installation_admin_loads_an_archive_by_rest():
    study = make_project()
    kim = make_member(study, "kim", "admin")
    make_project("theirs", items=0)

    def post(slug):
        file = SimpleUploadedFile("a.intercoder", exported(study, "archive"))
        return api_client(kim).post("/api/v1/archives/", {"slug": slug, "file": file}, "multipart")

    assert post("moved").status_code == 403
    kim.user.is_superuser = True
    kim.user.save()
    assert post("theirs").status_code == 400
    assert post("moved").json() == {"slug": "moved", "name": "study", "item_count": 10}
