import io
import json
import tracemalloc
from collections import Counter

import openpyxl
import pandas
import pytest

from annotation.answers.saves import save_answer
from annotation.errors import InputError
from annotation.formats import Source
from annotation.formats.export_columns import Basis
from annotation.items.additions import NewItem, add_items
from classifier.models import ModelOptions
from classifier.predictions import prediction_rows
from goldstandard.decisions.outcomes import decide
from tests.factories import answer, make_member, make_project
from tests.study import AWKWARD, command_json, exported, figures, make_study, records, table
from transfer.archive import dump
from transfer.exporting import writers
from transfer.exporting.exports import TABLE_FORMATS, Choice, Export
from transfer.loading.loads import load_files
from transfer.snapshot import in_pieces

pytestmark = [pytest.mark.django_db, pytest.mark.only_on_sqlite]
EARLIER = (Basis.EARLIER_VERSION, Basis.EARLIER_IMPORT)


def loaded_anew(project, what, slug, codebook, **options):
    copy = make_project(slug, codebook=codebook, items=0)
    data = exported(project, what, **options)
    load_files(copy, [Source(f"export.{options.get('format', 'csv')}", data)])
    copy.refresh_from_db()
    return copy


def lines(project, what, *, without=(), **options):
    rows = records(exported(project, what, **options))
    return sorted(tuple(pair for pair in row.items() if pair[0] not in without) for row in rows)


@pytest.mark.parametrize("codebook", ["values", "headlines"])
@pytest.mark.usefixtures("files_read_in_process")
def test_whatever_is_exported_loads_back_unchanged(codebook):
    study = make_study(codebook=codebook)
    # Rounds stay behind: an answer first given in one arrives as one that is not measured.
    remarks = ("basis", "gold_origin", "gold_reason", "gold_note")
    headline = figures(command_json("report", "study"))
    tables = ("answers", "gold", "predictions")
    own = {what: lines(study, what, without=remarks) for what in tables}
    wide = {"wide": True, "skips": True, "basis": "latest"}
    own_wide = lines(study, "answers", **wide)
    for format in TABLE_FORMATS:
        for what in tables:
            copy = loaded_anew(study, what, f"{what}-{format}", codebook, format=format)
            assert lines(copy, what, without=remarks) == own[what] != []
        copy = loaded_anew(study, "history", f"history-{format}", codebook, format=format)
        assert lines(copy, "answers", without=remarks) == own["answers"]
        copy = loaded_anew(study, "answers", f"wide-{format}", codebook, format=format, **wide)
        assert lines(copy, "answers", **wide) == own_wide
    assert figures(command_json("report", "answers-csv")) == headline


def test_loading_an_export_into_its_own_project_changes_nothing():
    study = make_study()
    before = [exported(study, what) for what in ("answers", "history", "gold")]
    for what in ("answers", "history"):
        load_files(study, [Source("export.csv", exported(study, what))])
    assert [exported(study, what) for what in ("answers", "history", "gold")] == before


@pytest.mark.parametrize("codebook", ["values", "headlines"])
@pytest.mark.usefixtures("files_read_in_process")
def test_agreement_on_an_export_gives_the_dashboards_figures(codebook, tmp_path):
    study = make_study(codebook=codebook)
    bases = Counter(row["basis"] for row in records(exported(study, "answers")))
    assert set(bases) >= set(Basis) - {Basis.EXPOSED, Basis.LATER_ROUND, *EARLIER}
    dashboard = command_json("report", "study")
    assert dashboard["basis"] == "blind"
    for name, options in (("a.csv", {"skips": True}), ("a.xlsx", {}), ("a.jsonl", {})):
        (tmp_path / name).write_bytes(exported(study, "answers", format=name[2:], **options))
        report = command_json("agreement", tmp_path / name, "--codebook", codebook)
        assert figures(report) == figures(dashboard)
        assert figures(report["assisted"], ["alpha"]) == figures(dashboard["assisted"], ["alpha"])


@pytest.mark.parametrize("steered", [False, True])
def test_the_basis_is_the_dashboards_though_no_answer_was_assisted(steered, tmp_path):
    project = make_project(items=60)
    type(project).objects.update(model_influenced=steered)
    for shift, member in enumerate([make_member(project, name) for name in ("ana", "ben")]):
        for n, item in enumerate(project.items.order_by("id")):
            answer(member, item, "Wealth" if n % (2 + shift) else "Power")
    (tmp_path / "a.csv").write_bytes(exported(project, "answers"))
    report = command_json("agreement", tmp_path / "a.csv", "--codebook", "values")
    assert report["basis"] == ("blind" if steered else "unassisted")
    assert figures(report) == figures(command_json("report", "study"))


def test_none_applies_skipped_and_never_seen_stay_apart():
    project = make_project(items=1, per_item=3)
    ana, ben, _ = (make_member(project, name) for name in ("ana", "ben", "cy"))
    item = answer(ana, project.items.get())
    save_answer(ben, item_id=item.pk, labels=None)

    def labels(what, **options):
        return {r["annotator"]: r["label"] for r in records(exported(project, what, **options))}

    assert labels("answers") == {"ana": "(none)"}
    assert labels("answers", skips=True) == {"ana": "(none)", "ben": "(skipped)"}
    assert labels("history") == {"ana": "(none)", "ben": "(skipped)"}


def test_the_history_holds_every_revision_decision_and_round():
    study = make_study()
    history = records(exported(study, "history"))
    events = Counter(row["event"] for row in history)
    assert (events["decision"], events["undo"], events["skip"]) == (3, 1, 4)
    assert {row["kind"] for row in history} >= {"work", "tiebreak", "training", "gold", "more"}
    current = [row for row in history if row["current"] == "1"]
    assert len(current) == len(records(exported(study, "answers"))) < events["answer"]
    recoded = records(exported(study, "answers", round=1))
    assert [row["independent_label"] or row["label"] for row in recoded] == [
        study.codebook.question().labels[6].name
    ] * 2


def test_text_stays_text_in_spreadsheets_and_pandas():
    study = make_study()
    for row in records(exported(study, "history")):
        assert not any(cell[:1] in tuple("=+@-") and cell != "-5" for cell in row.values())
    sheet = openpyxl.load_workbook(io.BytesIO(exported(study, "answers", format="xlsx"))).active
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}
    assert sheet["A2"].value == "000"
    frame = pandas.read_csv(io.BytesIO(exported(study, "answers", bom=True)))
    assert list(frame.columns[:10]) == [
        *("item", "text", "document", "target", "date", "annotator", "label"),
        *("blind", "assisted", "independent_label"),
    ]
    assert set(frame.blind) == {0, 1}
    jsonl = exported(study, "predictions", format="jsonl").decode().splitlines()
    assert [json.loads(line)["text"] for line in jsonl][: len(AWKWARD)] == AWKWARD


def test_pseudonyms_replace_every_name_alike_in_every_export():
    study = make_study()
    people = {row["annotator"] for row in records(exported(study, "answers", pseudonyms=True))}
    history = {row["annotator"] for row in records(exported(study, "history", pseudonyms=True))}
    wide = records(exported(study, "answers", wide=True, pseudonyms=True))[0]
    assert len(people) == 5 and people < history
    assert all(name.startswith("person-") for name in history - {""})
    assert {name.removeprefix("label by ") for name in wide if "label by" in name} == people


def test_a_release_always_gives_the_same_bytes():
    study = make_study()

    def files():
        return [
            exported(study, "gold", format=f, release="First cut", splits=True)
            for f in TABLE_FORMATS
        ]

    before, gold = files(), exported(study, "gold")
    add_items(study, [NewItem("new", "A new text.", metadata={"source": "later"})])
    agreed = study.items.filter(state="agreed").first()
    decide(study.members.get(name="kim"), item_id=agreed.pk, outcome="exclude")
    assert files() == before
    assert exported(study, "gold") != gold
    assert {row["split"] for row in records(before[0])} <= {"train", "dev", "test"}


def test_what_excel_cannot_hold_is_refused_and_not_cut():
    project = make_project(items=["long " * 7_000])
    answer(make_member(project, "ana"), project.items.get())
    with pytest.raises(InputError, match="32,767 characters"):
        exported(project, "answers", format="xlsx")
    assert not project.audit_entries.filter(topic="export").exists()


def test_memory_does_not_grow_with_the_export(monkeypatch):
    monkeypatch.setitem(in_pieces.__kwdefaults__, "size", 200)
    monkeypatch.setattr(writers, "_ROWS_PER_PIECE", 100)
    monkeypatch.setattr(dump, "_ROWS_PER_LINE", 100)

    def peak(slug, count):
        project = make_project(slug, items=0)
        rows = (
            {"item": n, "text": f"Sentence {n}. " * 100, "annotator": name, "label": "Wealth"}
            for n in range(count)
            for name in "ab"
        )
        load_files(project, [table(rows)])
        tracemalloc.start()
        for choice in map(
            Choice, ("answers", "history", "analysis", "archive"), ("csv", "jsonl") * 2
        ):
            for _ in Export(project, choice, by=None).start():
                pass
        _, highest = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return highest

    assert peak("small", 200) * 1.5 > peak("large", 800)


def test_the_previous_version_speaks_only_for_items_that_the_active_has_not_reached():
    project = make_project(items=3)
    ids = list(project.items.order_by("id").values_list("id", flat=True))
    old, new = (project.predictors.create(number=n, name=f"v{n}", ready=True) for n in (1, 2))
    prediction_rows.store(project, old, [prediction_rows.NewPrediction(id, ()) for id in ids[:2]])
    prediction_rows.store(project, new, [prediction_rows.NewPrediction(ids[1], ())])
    ModelOptions.objects.create(project=project, active=new, previous=old)
    rows = records(exported(project, "predictions"))
    assert [(row["item"], row["model"]) for row in rows] == [("1", "v1"), ("2", "v2")]
