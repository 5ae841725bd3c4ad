"""Loading a project of several questions."""

import pytest

from annotation.answers.reader import answer_keys
from annotation.answers.values import keys_to_json
from annotation.codebook import spec
from annotation.errors import ChoiceError, ConflictError, InputError
from annotation.formats import ReadOptions
from annotation.models import Answer, Assignment
from reliability.report.from_file import file_report
from tests.annotation.formats.files import csv, jsonl, workbook
from tests.factories import CLIMATE, answer, api_client, make_member, make_project
from tests.transfer.loading.helpers import everything, gold, load
from transfer.loading import uploads

pytestmark = [pytest.mark.django_db, pytest.mark.only_on_sqlite]

EXPECTED = {
    ("1", "Ana"): {"relevant": ["Yes"], "frames": ["Conflict", "Economy"], "tone": ["4"]}
    | {"sources": 2, "note": "A | B, 1, 1"},
    ("1", "Bo"): {"relevant": ["Yes"], "frames": ["Economy"], "tone": ["(cannot tell)"]}
    | {"sources": 2.5},
    ("2", "Ana"): {"relevant": ["No"], "sources": 0, "note": "NA"},
    ("2", "Bo"): {"relevant": ["No"], "sources": 0},
}
QUESTIONS = ["relevant", "frames", "tone", "sources", "note"]


def cell(item, person, question):
    value = EXPECTED[item, person].get(question, "")
    return "|".join(value) if isinstance(value, list) else str(value)


def table(header, rows, name="file.csv"):
    lines = [",".join(f'"{cell}"' for cell in row) for row in [header, *rows]]
    return csv("\n".join(lines), name)


def side_by_side(pattern):
    pairs = [(question, person) for question in QUESTIONS for person in ("Ana", "Bo")]
    rows = [[item, *(cell(item, person, q) for q, person in pairs)] for item in "12"]
    return [table(["id", *(pattern.format(*pair) for pair in pairs)], rows)]


def own_rows(person):
    return [[item, *(cell(item, person, q) for q in QUESTIONS)] for item in "12"]


def rows_of(question):
    return [[*place, cell(*place, question)] for place in EXPECTED if cell(*place, question)]


LONG = ["item", "annotator", "label"]
COLUMNS = table(
    ["item", "coder", *QUESTIONS], [[*at, *(cell(*at, q) for q in QUESTIONS)] for at in EXPECTED]
)
LAYOUTS = {
    "a column each": [COLUMNS],
    "a question column": [
        table([*LONG, "question"], [[*row, q.upper()] for q in QUESTIONS for row in rows_of(q)])
    ],
    "a question column and a column per annotator": [
        table(
            ["id", "variable", "coder 1", "coder 2"],
            [[i, q, cell(i, "Ana", q), cell(i, "Bo", q)] for i in "12" for q in QUESTIONS],
        )
    ],
    "question first": side_by_side("{0}_{1}"),
    "annotator first": side_by_side("{1} {0}"),
    "as exported": side_by_side("{0} by {1}"),
    "a file per question": [table(LONG, rows_of(q), f"study-{q}.csv") for q in QUESTIONS],
    "a sheet per question": [
        workbook(
            Read_me=[["About", "Who"], ["Climate", "Us"]],
            **{q: [LONG, *rows_of(q)] for q in QUESTIONS},
        )
    ],
    "a file per annotator": [
        table(["id", *QUESTIONS], own_rows(person), f"{person}.csv") for person in ("Ana", "Bo")
    ],
    "a sheet per annotator": [
        workbook(**{person: [["id", *QUESTIONS], *own_rows(person)] for person in ("Ana", "Bo")})
    ],
    "a file per question and annotator": [
        table(["id", "label"], [[i, cell(i, p, q)] for i in "12"], f"{q}_{p}.csv")
        for q in QUESTIONS
        for p in ("Ana", "Bo")
    ],
    "JSON": [jsonl(*({"item": i, "annotator": p} | EXPECTED[i, p] for i, p in EXPECTED))],
}


@pytest.fixture
def project():
    return make_project(codebook=CLIMATE, items=2)


def stored(project, column="value"):
    names = {"coder 1": "Ana", "coder 2": "Bo"}
    found = Assignment.objects.values_list("id", "item__key", "member__name")
    keys = answer_keys([id for id, *_ in found], column)
    return {
        (item, names.get(name, name)): keys_to_json(project.codebook, keys.get(id))
        for id, item, name in found
    }


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.usefixtures("files_read_in_process")
def test_every_layout_loads_the_same_answers_once_and_can_be_undone(project, layout):
    before = everything(project)
    upload = load(project, *LAYOUTS[layout])
    assert stored(project) == stored(project, "measured") == EXPECTED
    assert [
        (item.state, item.vacancies, item.metadata) for item in project.items.order_by("id")
    ] == [
        ("disputed", 0, None),
        ("agreed", 0, None),
    ]
    assert load(project, *LAYOUTS[layout]).load is None
    uploads.remove(upload, by=None)
    assert everything(project) == before
    assert not project.values.filter(key__contains="A | B").exists()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.usefixtures("files_read_in_process")
def test_agreement_measures_each_question_on_its_own_scale(layout):
    report = file_report(LAYOUTS[layout], None, spec.from_spec(CLIMATE))["questions"]
    assert {name: (one["scale"], one["alpha"]["value"]) for name, one in report.items()} == {
        "relevant": ("nominal", 1),
        "frames": ("nominal", 0),
        "tone": ("ordinal", None),
        "sources": ("interval", pytest.approx(1 - 3 * 0.5 / 41.5)),
    }
    assert list(report["tone"]["labels"]) == list("12345")


def test_pairs_without_a_header_follow_the_codebooks_order():
    questions = [{"name": "a", "labels": [0, 1]}, {"name": "b", "kind": "number"}]
    sheet, codebook = csv("0,0,1,1\n1,1,0,1\n0,0,0,0"), spec.from_spec({"questions": questions})
    found = file_report(sheet, None, codebook)["questions"]
    assert [round(one["alpha"]["value"], 3) for one in found.values()] == [1, 0.444]


def test_one_question_can_be_picked_or_named(project):
    load(project, COLUMNS, question="Relevant")
    assert set(map(tuple, stored(project).values())) == {("relevant",)}
    assert not project.items.exclude(metadata=None).exists()
    file = "item,annotator,label\n2,Ana,7"
    with pytest.raises(ChoiceError, match="choose one with --question") as asked:
        load(project, file)
    assert (asked.value.field, asked.value.choices) == ("question", QUESTIONS)
    load(project, file, question="sources")
    load(project, "item,annotator,how many\n2,Bo,8", question="sources", label="how many")
    assert [stored(project)["2", name]["sources"] for name in ("Ana", "Bo")] == [7, 8]
    assert file_report(COLUMNS, ReadOptions(question="relevant"), project.codebook)["items"] == 2


def test_loads_fill_one_answer_in_any_order_and_are_undone_in_turn(project):
    states, loads = [], []
    for question in reversed(QUESTIONS):
        states.append(everything(project))
        loads.append(load(project, table(LONG, rows_of(question)), question=question))
    assert stored(project) == EXPECTED
    assert list(project.members.values_list("answered", flat=True)) == [2, 2]
    with pytest.raises(ConflictError):
        uploads.remove(loads[1], by=None)
    while loads:
        uploads.remove(loads.pop(), by=None)
        assert everything(project) == states.pop()


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("item,coder,relevant,tone\n1,Cy,Yes,3\n2,Cy,No,3", 'row 3: "tone" is asked only if rel'),
        ("item,coder,relevant,tone\n1,Cy,,3", 'row 2: "tone" is asked only if relevant is Yes'),
        ("item,coder,tone\n2,Ana,3", 'row 2: "tone" is asked only if'),
        ("item,tone\n2,3", 'row 2: "tone" is asked only if'),
        ("item,coder,tone\n1,Cy,6", r'In "tone": file.csv, row 2: "6" is not a label'),
        ("item,coder,sources\n1,Cy,-1", "row 2: -1 is below the least allowed"),
        ("item,coder,sources\n1,Cy,many", 'row 2: "many" is not a number'),
        ("item,coder,sources\n1,Ana,9", 'already answered this item "2"; --replace'),
        ("item,coder,relevant\n1,Cy,(cannot tell)", "is not a label"),
        ("item,coder,question,label\n1,Cy,tone,1\n1,Cy,tome,1", 'row 3: "tome" is not a question'),
        ("item,coder,question,label\n1,Cy,tone,1\n1,Cy,,1", 'row 3: it has a label, but "quest'),
        ("item,model,sources\n1,llm,3", "only labels and passages can be predictions"),
    ],
)
def test_what_breaks_the_codebook_is_refused_with_its_row(project, file, message):
    load(project, COLUMNS)
    before = everything(project)
    with pytest.raises(InputError, match=message):
        load(project, file)
    assert everything(project) == before


def test_a_filter_that_comes_later_cannot_orphan_an_answer(project):
    load(project, "item,coder,tone\n1,Ana,3")
    with pytest.raises(InputError, match='"Ana" has answered it; --replace'):
        load(project, "item,coder,relevant\n1,Ana,No")


def test_replacing_a_filter_withdraws_what_followed_and_keeps_what_reliability_counts(project):
    given = {"relevant": ["Yes"], "frames": ["Economy"], "tone": ["2"], "sources": 1}
    answer(make_member(project, "Ana"), project.items.get(key="1"), **given)
    before = everything(project)
    upload = load(project, "item,coder,relevant,note\n1,Ana,No,Hm", replace=True)
    assert stored(project)["1", "Ana"] == {"relevant": ["No"], "sources": 1, "note": "Hm"}
    assert stored(project, "measured")["1", "Ana"] == given
    uploads.remove(upload, by=None)
    assert everything(project) == before


def test_a_label_is_mapped_only_in_the_questions_that_it_fits(project):
    load(project, "item,coder,relevant,tone,sources\n1,Bo,1,1,1", map=("1=Yes",))
    assert stored(project) == {("1", "Bo"): {"relevant": ["Yes"], "tone": ["1"], "sources": 1}}


def test_an_optional_question_left_empty_has_a_row_without_a_value(project):
    load(project, "item,coder,relevant,sources\n2,Bo,No,0")
    rows = Answer.objects.order_by("question").values_list("question", "value__key")
    assert list(rows) == [(1, "8"), (4, "0.0"), (5, None)]


def test_an_empty_set_is_none_only_where_it_was_asked(project):
    load(project, "item,coder,relevant,frames\n1,Bo,Yes,\n2,Bo,No,\n2,Cy,,")
    assert stored(project) == {
        ("1", "Bo"): {"relevant": ["Yes"], "frames": []},
        ("2", "Bo"): {"relevant": ["No"]},
    }


def test_gold_loads_by_question_and_beside_the_annotators(project):
    before = everything(project)
    upload = load(project, "id,relevant,frames_Economy,frames_Morality,note\n1,Yes,1,0,Ok\n2,No,,,")
    assert [gold(project, name) for name in ("relevant", "frames", "note")] == [
        {"1": "Yes", "2": "No"},
        {"1": "Economy"},
        {"1": "Ok"},
    ]
    with_gold = everything(project)
    second = load(project, "id,relevant_Ana,relevant_Bo,relevant_final\n1,No,Yes,No", replace=True)
    assert (gold(project, "relevant")["1"], gold(project, "frames")) == ("No", {})
    assert len(stored(project)) == 2
    uploads.remove(second, by=None)
    assert everything(project) == with_gold
    uploads.remove(upload, by=None)
    assert everything(project) == before


def test_predictions_make_a_model_for_each_question(project):
    upload = load(project, "item,model,relevant,tone,tone_confidence\n1,llm,Yes,2,0.4\n2,llm,No,,")
    models = project.predictors.order_by("question")
    assert [(m.name, m.question, m.prediction_count) for m in models] == [
        ("llm", 1, 2),
        ("llm", 3, 1),
    ]
    assert models[1].predictions.get().confidence == 0.4
    uploads.remove(upload, by=None)
    assert not project.predictors.exists()


def test_labels_load_by_their_codes_and_a_question_may_be_named_like_a_column():
    labels = [{"name": "Left", "value": 1}, {"name": "Right", "value": 2}]
    questions = [{"name": name, "labels": labels} for name in ("title", "category")]
    project = make_project(codebook={"questions": questions}, items=0)
    load(project, "id,text,coder,title,category\n1,A,Ana,1.0,right")
    assert stored(project) == {("1", "Ana"): {"title": ["Left"], "category": ["Right"]}}


def test_the_api_takes_rows_with_a_value_for_each_question(project):
    client = api_client(make_member(project, "root", "admin"))
    rows = [{"item": item, "annotator": name} | EXPECTED[item, name] for item, name in EXPECTED]
    rows.append({"item": "1", "annotator": "Cy", "relevant": ["Yes"], "frames": []})
    reply = client.post("/api/v1/projects/study/loads/", {"rows": rows}, format="json")
    assert reply.json()["summary"]["question_counts"][0] == {"name": "relevant", "count": 5}
    assert stored(project) == EXPECTED | {("1", "Cy"): {"relevant": ["Yes"], "frames": []}}
