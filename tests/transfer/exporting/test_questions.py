"""Tables of projects with several questions."""

import copy
import json

import pytest
import yaml

from annotation.codebook import spec
from annotation.editor.versions import publish
from annotation.formats import Source
from tests.factories import CLIMATE, answer, make_member, make_project
from tests.study import command_json, exported, figures, make_climate_study, records, table
from tests.transfer.exporting.test_tables import lines, loaded_anew
from transfer.exporting.exports import TABLE_FORMATS
from transfer.loading.loads import load_files

pytestmark = [pytest.mark.django_db, pytest.mark.only_on_sqlite]
NAMES = ["relevant", "frames", "tone", "sources", "note"]
ITEM = ["item", "text", "document", "target", "date"]
FIGURES = ("basis", "items", "answers", "alpha", "percent")


def renamed(*names):
    codebook = copy.deepcopy(CLIMATE)
    for question, name in zip(codebook["questions"], names, strict=True):
        question["name"] = name
        if "ask_if" in question:
            question["ask_if"] = {names[0]: ["Yes"]}
    return codebook


CLASHING = renamed("target", "label", "Blind", "written by hand", "basis.label")


def by_question(report):
    return {name: figures(one, FIGURES) for name, one in report["questions"].items()}


def measured_in(data, codebook, folder):
    (folder / "codebook.yaml").write_text(yaml.safe_dump(codebook))
    (folder / "export.csv").write_bytes(data)
    return command_json("agreement", folder / "export.csv", "--codebook", folder / "codebook.yaml")


def test_each_question_has_a_column_that_is_empty_where_it_was_not_asked():
    study = make_climate_study()
    for what in ("answers", "history", "gold"):
        rows = records(exported(study, what))
        assert [name for name in rows[0] if name in NAMES] == NAMES
        assert {(r["frames"], r["tone"]) for r in rows if r["relevant"] == "No"} == {("", "")}
        assert {"Conflict|Economy", "(cannot tell)", "1.5"} <= {r[n] for r in rows for n in NAMES}
        assert rows[0]["metadata.tone"] == "calm"
    predicted = records(exported(study, "predictions"))
    assert [[row[name] for name in (*NAMES[:3], "model.tone")] for row in predicted[:2]] == [
        ["Yes", "Conflict", "1", "outside"],
        ["No", "", "", ""],
    ]
    (decision,) = (r for r in records(exported(study, "history")) if r["kind"] == "gold")
    assert (decision["sources"], decision["event_note"]) == ("7", "slip: Counted again")
    as_json = map(json.loads, exported(study, "answers", format="jsonl").splitlines())
    assert {0, 1.5, 2} <= {record["sources"] for record in as_json}


def test_one_question_alone_has_the_shape_of_a_project_with_one():
    study, plain = make_climate_study(), make_project()
    for what in ("answers", "history", "gold", "predictions"):
        alone = records(exported(study, what, question="TONE"))
        headers = exported(plain, what).decode().strip().split(",")
        assert list(alone[0]) == [*headers, "checked by desk", "metadata.tone"]
        assert [(row["item"], row["label"]) for row in alone if row["label"]] == [
            (row["item"], row["tone"]) for row in records(exported(study, what)) if row["tone"]
        ]
    released = records(exported(study, "gold", question="sources", release="First cut"))
    assert released == records(exported(study, "gold", question="sources")) != []
    wide = records(exported(study, "answers", question="tone", wide=True))
    assert list(wide[0])[:7] == [*ITEM, "label by ana", "label by ben by proxy"]


@pytest.mark.parametrize(
    ("codebook", "formats"), [(CLIMATE, TABLE_FORMATS), (CLASHING, ["csv"])], ids=["", "clashing"]
)
@pytest.mark.usefixtures("files_read_in_process")
def test_every_table_loads_back_unchanged(codebook, formats):
    study = make_climate_study(codebook=codebook)
    remarks = [name for name in records(exported(study, "gold"))[0] if name.startswith("gold_")]
    wide = {"wide": True, "skips": True, "basis": "latest"}
    tables = [
        *((what, what, {}) for what in ("answers", "gold", "predictions")),
        ("history", "answers", {}),
        ("answers", "answers", wide),
    ]
    for number, (what, compared, options) in enumerate(tables):
        shown = options | {"without": remarks, "skips": False}
        own = lines(study, compared, **shown)
        for format in formats:
            moved = loaded_anew(
                study, what, f"{format}{number}", codebook, format=format, **options
            )
            assert lines(moved, compared, **shown) == own != []
    report = by_question(command_json("report", "climate"))
    assert by_question(command_json("report", "csv0")) == report
    before = exported(study, "history")
    load_files(study, [Source("answers.csv", exported(study, "answers"))])
    assert exported(study, "history") == before


@pytest.mark.parametrize("codebook", [CLIMATE, CLASHING], ids=["", "clashing"])
def test_agreement_on_an_export_gives_every_questions_own_alpha(codebook, tmp_path):
    study = make_climate_study(codebook=codebook)
    own = by_question(command_json("report", "climate"))
    assert len(own) == 4 and all(0 < one["alpha"]["value"] < 1 for one in own.values())
    for what in ("answers", "history"):
        assert by_question(measured_in(exported(study, what), codebook, tmp_path)) == own
    wide = by_question(measured_in(exported(study, "answers", wide=True), codebook, tmp_path))
    assert {name: one["alpha"] for name, one in wide.items()} == {
        name: one["alpha"] for name, one in own.items()
    }


@pytest.mark.parametrize("questions", [1, 2])
def test_answers_from_before_a_revision_move_with_their_figures(questions, tmp_path):
    codebook = {
        "name": "Revised",
        "questions": [{"name": name, "labels": ["A", "B"]} for name in "xy"[:questions]],
    }
    project = make_project("first", codebook=codebook, items=30)
    people = [make_member(project, name) for name in ("ana", "ben")]
    items = list(project.items.order_by("id"))
    answers = dict.fromkeys(["label"] if questions == 1 else "xy", "A")
    load_files(project, [table([{"item": "1", "annotator": "old", **answers}])])
    for number, item in enumerate(items[1:]):
        if number == 15:
            revised = spec.to_spec(project.codebook)
            revised.get("questions", [revised])[0]["labels"][0] |= {"definition": "Narrower."}
            publish(project, spec.from_spec(revised), by=None)
        for shift, member in enumerate(people):
            label = "AB"[(number + shift * (number % (3 if number < 15 else 7) == 0)) % 2]
            answer(member, item, **{name: [label] for name in "xy"[:questions]})
    project.refresh_from_db()

    def alphas(report):
        return [figures(one, FIGURES) for one in report.get("questions", {"": report}).values()]

    bases = {row["basis"] for row in records(exported(project, "answers", question="x"))}
    assert bases == {"blind", "earlier version", "earlier version, imported"}
    moved = loaded_anew(project, "answers", "second", codebook)
    assert lines(moved, "answers") == lines(project, "answers")
    assert lines(moved, "answers", version="all") == lines(project, "answers", version="all")
    latest, pooled = (), ("--codebook-version", "all")
    own = {how: alphas(command_json("report", "first", *how)) for how in (latest, pooled)}
    assert own[latest][0] != own[pooled][0] and own[latest][1:] == own[pooled][1:]
    assert {how: alphas(command_json("report", "second", *how)) for how in own} == own
    assert alphas(measured_in(exported(project, "answers"), codebook, tmp_path)) == own[latest]
