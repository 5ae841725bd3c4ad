"""The analysis file, as a table and for SPSS and Stata."""

import datetime
import io
import re

import pandas
import pyreadstat
import pytest
from django.core.management import call_command

from annotation.answers.saves import save_answer
from annotation.codebook import spec
from annotation.editor.versions import publish
from annotation.items.additions import NewItem
from classifier.raters.outside import store_predictions
from goldstandard.decisions.outcomes import decide
from tests.factories import CLIMATE, answer, api_client, make_member, make_project
from tests.study import AWKWARD, exported, make_climate_study, make_study, records

pytestmark = pytest.mark.django_db
READERS = {"sav": pyreadstat.read_sav, "dta": pyreadstat.read_dta}
YES = {"relevant": ["Yes"], "frames": ["Conflict", "Morality"], "tone": ["4"], "sources": 2}
NO = {"relevant": ["No"], "sources": 0}
UNSURE = YES | {"tone": ["(cannot tell)"]}


def read(project, format, **options):
    data = exported(project, "analysis", format=format)
    return READERS[format](io.BytesIO(data), **options)


@pytest.fixture
def climate():
    """Items that are agreed, irrelevant, unsure, disputed, decided, excluded and unanswered."""
    pairs = [
        (YES | {"note": "Ironic?"}, YES | {"note": "Long"}),
        (NO, NO),
        (UNSURE, UNSURE),
        (YES, NO),
        (YES, YES | {"tone": ["2"], "sources": 2.5}),
        (YES, NO),
    ]
    items = [NewItem(f"0{n}", f"Article {n}.", metadata={"page": n}) for n in range(8)]
    project = make_project(codebook=CLIMATE, items=items, blind_share=0)
    people = [make_member(project, name) for name in ("ana", "ben")]
    stored = list(project.items.order_by("id"))
    for item, pair in zip(stored, pairs, strict=False):
        for member, answers in zip(people, pair, strict=True):
            answer(member, item, **answers)
    kim = make_member(project, "kim", "curator")
    decide(kim, item_id=stored[4].pk, answers={"tone": ["3"]})
    decide(kim, item_id=stored[5].pk, outcome="exclude")
    for name, labels in (("relevant", ["No"] * 7 + ["Yes"]), ("tone", "55555555")):
        question = project.codebook.question(name)
        guesses = zip(stored, labels, strict=True)
        rows = [(item.pk, question.answer([label]), 0.9) for item, label in guesses]
        store_predictions(project, question, "outside", rows, by=None)
    project.refresh_from_db()
    return project


def cells(project, *names, **options):
    rows = records(exported(project, "analysis", **options))
    return [" / ".join(row[name] for name in names) for row in rows]


def test_each_item_has_its_final_values_and_says_why_it_lacks_one(climate):
    assert exported(climate, "analysis").decode().split("\r\n")[:2] == [
        "item,relevant,relevant_source,frames,frames_source,frames_Conflict,frames_Economy,"
        "frames_Morality,tone,tone_source,sources,sources_source,note,note_source,text,page",
        '00,Yes,agreed,Conflict|Morality,agreed,1,0,1,4,agreed,2,agreed,"Ironic?\nLong",annotators,'
        "Article 0.,0",
    ]
    assert cells(climate, "relevant_source", "frames_Economy", "tone", "tone_source")[1:] == [
        "agreed /  /  / not asked",
        "agreed / 0 /  / cannot tell",
        "disputed /  /  / open",
        "agreed / 0 / 3 / decided",
        "excluded /  /  / excluded",
        *["open /  /  / open"] * 2,
    ]
    assert cells(climate, "sources", "sources_source", "note_source")[1::3] == [
        "0 / agreed / left empty",
        " / disputed / left empty",
        " / open / open",
    ]
    assert cells(climate, "relevant", "tone", codes=True)[:3] == ["1 / 4", "2 / ", "1 / "]
    alone = records(exported(climate, "analysis", question="tone"))
    assert list(alone[1].items())[:3] == [
        ("item", "01"),
        ("tone", ""),
        ("tone_source", "not asked"),
    ]


def test_a_models_labels_fill_only_what_is_open_and_only_if_asked_for(climate):
    columns = ("relevant", "relevant_source", "tone", "tone_source")
    without, filled = cells(climate, *columns), cells(climate, *columns, predictions=True)
    assert filled[:6] == without[:6]
    by = "model-labelled (not accepted)"
    assert filled[6:] == [f"No / {by} /  / not asked", f"Yes / {by} / 5 / {by}"]
    assert cells(climate, *columns, model="outside") == filled

    kim = climate.members.get(name="kim")
    for query, seen_to in (("", 0), ("?predictions=1&format=sav", climate.last_item_id)):
        response = api_client(kim).get(f"/api/v1/projects/study/exports/analysis/{query}")
        assert response.status_code == 200 and response.getvalue()
        kim.refresh_from_db()
        assert kim.saw_labels_at and kim.saw_predictions_to == seen_to


def test_a_retired_question_keeps_its_column_and_a_new_one_is_open(climate):
    revised = spec.to_spec(climate.codebook)
    revised["questions"][2]["retired"] = True
    revised["questions"].append({"name": "local", "labels": ["Yes", "No"]})
    publish(climate, spec.from_spec(revised), by=None)
    assert cells(climate, "tone", "tone_source", "local_source", "note_source")[::2] == [
        "4 / agreed / open / annotators",
        " / cannot tell / open / left empty",
        "3 / decided / open / left empty",
        " / retired / open / open",
    ]


def test_no_two_stata_variables_share_their_value_labels():
    names = ["q11", *"abcdefghi", "q1"]
    questions = [{"name": name, "labels": [f"{name}?", "No"]} for name in names]
    _, about = read(make_project(codebook={"name": "Many", "questions": questions}), "dta")
    assert [labels[1] for labels in about.variable_value_labels.values()] == [
        f"{n}?" for n in names
    ]


@pytest.mark.parametrize(("format", "missing"), [("sav", -99), ("dta", "a")])
def test_spss_and_stata_get_codes_with_labels_and_a_missing_value(climate, format, missing):
    frame, about = read(climate, format)
    assert list(frame.columns) == list(records(exported(climate, "analysis"))[0])
    assert list(frame.item[:2]) == ["00", "01"] and list(frame.page) == list(range(8))
    assert list(frame.relevant[:3]) == [1, 2, 1] and frame.tone.mean() == 3.5
    assert list(frame.frames_Economy.dropna()) == [0, 0, 0]
    assert about.column_names_to_labels["relevant"] == "Is it about climate change?"
    assert about.variable_value_labels["relevant"] == {1: "Yes", 2: "No"}
    frame, about = read(climate, format, user_missing=True)
    assert frame.tone[2] == missing
    assert about.variable_value_labels["tone"][missing] == "(cannot tell)"


def test_a_lone_question_is_named_label_and_a_tree_has_its_levels(tmp_path):
    study = make_study(codebook="headlines")
    question, rows = study.codebook.question(), records(exported(study, "analysis"))
    assert len(rows) == study.item_count
    gold = {row["item"]: row for row in records(exported(study, "gold"))}
    assert {row["item"]: (row["label"], row["label_source"]) for row in rows if row["label"]} == {
        item: (row["label"], row["gold_origin"]) for item, row in gold.items()
    }
    for row in (row for row in rows if row["label"]):
        label = question.find(row["label"])
        levels = [row[f"label_{name}"] for name in ("factor", "category", "valence")]
        assert levels == [label.factor, label.node.name, label.valence]
        assert row["label_factor_valence"] == f"{label.factor} - {label.valence}"
    assert rows[1]["metadata.label"] == "old"

    for format, reader in READERS.items():
        path = tmp_path / f"study.{format}"
        call_command(
            "export", "study", "--what", "analysis", "--output", path, stderr=io.StringIO()
        )
        frame, _ = reader(path, apply_value_formats=True, formats_as_category=False)
        for name in ("label", "label_factor_valence", "label_category"):
            assert list(frame[name].fillna("")) == [row[name] for row in rows]
        assert list(frame.text[: len(AWKWARD)]) == AWKWARD
        assert frame.date[1] == datetime.date(2024, 1, 2)


def test_every_level_of_a_deep_tree_has_a_column():
    tree = [{"name": "Life", "labels": [{"name": "Pets", "labels": ["Cat", "Dog"]}, "Moss"]}, "Ore"]
    project = make_project(codebook={"name": "Deep", "labels": tree}, items=3, per_item=1)
    ana = make_member(project, "ana")
    for item, label in zip(project.items.order_by("id"), ("Dog", "Moss", "Ore"), strict=True):
        answer(ana, item, label)
    assert cells(project, "label_factor", "label_level2", "label") == [
        *("Life / Pets / Dog", "Life / Moss / Moss", "Ore / Ore / Ore")
    ]


@pytest.mark.parametrize("format", READERS)
def test_awkward_names_and_long_texts_arrive_whole(format):
    long_name = "how strongly does the article argue for it"
    names = ["item", "text", "1st", "with", "a b", "a_b", "Größe", "話題の種類", "أهمية", "?", "in"]
    names += [f"{long_name} {ending}" for ending in ("now", "later")] + [
        "話題の種類です",
        "a_b_source",
    ]
    labels = ["Ja ✓", "非常" * 30]
    questions = [{"name": name, "prompt": "Почему? " * 40, "labels": labels} for name in names]
    questions += [
        {"name": "n", "kind": "number", "cannot_tell": True},
        {"name": "halves", "labels": [{"name": "Half", "value": 0.5}, {"name": "All", "value": 1}]},
        {"name": "note", "kind": "text"},
    ]
    texts = ["é你🙂 " * 9_000 + "end", "Short.", "x" * 3_000]
    extra = {"N": "007", "Text": "é" * 300, "größe": "-1.5"}
    items = [NewItem(str(n), text, metadata=extra) for n, text in enumerate(texts)]
    project = make_project(
        codebook={"name": "Odd", "questions": questions}, items=items, per_item=1
    )
    ana = make_member(project, "ana")
    notes = ["ü" * 5_000, "Brief", "ü" * 5_000]
    numbers = [-99, "(cannot tell)", 0.25]
    for item, number, note in zip(project.items.order_by("id"), numbers, notes, strict=True):
        given = {name: [labels[n % 2]] for n, name in enumerate(names)}
        answer_all = given | {"n": number, "halves": ["Half"], "note": note}
        save_answer(ana, item_id=item.pk, answers=answer_all)

    frame, about = read(project, format)
    columns = list(frame.columns)
    assert len({name.casefold() for name in columns}) == len(columns)
    assert all(re.fullmatch(r"[^\W\d_]\w*", name) for name in columns)
    assert max(len(name.encode() if format == "sav" else name) for name in columns) <= (
        64 if format == "sav" else 32
    )
    assert not {"with", "in"} & {*columns} and {"a_b", "Größe", "話題の種類"} <= {*columns}
    for number, name in enumerate(columns[1 : 2 * len(names) : 2]):
        assert about.column_names_to_labels[name].startswith("Почему?")
        assert labels[number % 2].startswith(about.variable_value_labels[name][frame[name][0]])
    assert list(frame.n.fillna(1)) == [-99, 1, 0.25] and list(frame.halves) == [0.5] * 3
    assert list(frame.note) == notes
    parts = frame[[name for name in columns if name.startswith("item_text")]]
    assert ["".join(row) for row in parts.to_numpy()] == texts
    assert list(frame.iloc[0, -3:]) == ["007", "é" * 300, -1.5]
    if format == "dta":
        # A reader that shares no code with the writer.
        data = io.BytesIO(exported(project, "analysis", format="dta"))
        other = pandas.read_stata(data, convert_categoricals=False)
        assert list(other.item_text) == texts and list(other.note) == notes


@pytest.mark.parametrize("format", READERS)
def test_a_study_without_items_or_gold_gives_a_file_that_opens(format):
    for project in (make_project("none", items=0), make_project(codebook=CLIMATE)):
        frame, _ = read(project, format)
        assert len(frame) == project.item_count and frame.columns[0] == "item"


def test_the_analysis_file_agrees_with_the_gold():
    study = make_climate_study()
    rows = {row["item"]: row for row in records(exported(study, "analysis"))}
    for gold in records(exported(study, "gold")):
        for name in ("relevant", "frames", "tone", "sources"):
            assert rows[gold["item"]][name] == gold[name].replace("(cannot tell)", "")
