import pytest

from annotation.codebook import question_spec
from annotation.errors import InputError
from annotation.formats import read_rows
from tests.annotation.formats.files import HEADLINES, VALUES, answers, csv, jsonl, zipped


def annotation(by, value, **more):
    return {"completed_by": by, "result": [{"from_name": "q", "value": value}], **more}


def task(id, *annotations):
    return {"id": id, "data": {"text": f"Text {id}"}, "annotations": annotations}


def test_label_studio_names_skips_and_later_annotations():
    power, wealth = {"choices": ["Power"]}, {"choices": ["Wealth"]}
    tasks = [
        task(
            1,
            annotation(7, wealth, updated_at="2024-02-01"),
            annotation(7, power, updated_at="2024-01-01"),
            annotation({"id": 8, "email": "bo@example.org"}, power),
            annotation(None, power),
            annotation(9, power, was_cancelled=True),
        ),
        task(2),
    ]
    source = jsonl(tasks, name="a.json")
    assert answers(source, VALUES) == {
        ("1", "7"): "Wealth",
        ("1", "bo@example.org"): "Power",
        ("1", "unknown"): "Power",
    }
    rows = read_rows(source)
    assert rows.text.values == ["Text 1", "Text 2"]
    assert rows.annotator.take(rows.skipped.where(bool)).values == ["9"]


def test_label_studio_tasks_that_share_an_imported_id_stay_apart():
    tasks = [{"id": n, "data": {"id": "d", "text": f"Text {n}"}, "annotations": []} for n in (1, 2)]
    assert read_rows(jsonl(tasks, name="a.json")).item.cells() == ["d", "d-2"]


def test_label_studio_taxonomy_paths_become_labels():
    paths = [["Operations", "Labor", "negative"], ["Ignored", "Spam"]]
    given = [annotation(by, {"taxonomy": [path]}) for by, path in enumerate(paths, 1)]
    found = answers(jsonl([task(1, *given)], name="a.json"), HEADLINES)
    assert list(found.values()) == ["Labor - Negative", "Spam"]


def test_doccano_names_come_from_files_and_an_empty_list_is_not_seen():
    header = "id,text,label,Comments\n"
    export = zipped({"ana.csv": header + "1,A,C##Java,\n2,B,,", "bo.csv": header + "1,A,Java,"})
    languages = question_spec.from_names(["C#", "Java"], multiple=True)
    seen = {("1", "ana"): "C#|Java", ("1", "bo"): "Java"}
    assert answers(export, languages) == answers(export) == seen
    assert answers(export, languages, empty_is_none=True) == seen | {("2", "ana"): "(none)"}


def test_prodigy_counts_only_accepted_choices():
    line = {"text": "A", "_input_hash": -5, "accept": ["Power"]}
    decisions = {"ana": "accept", "bo": "reject", "cy": "ignore"}
    lines = [line | {"_annotator_id": who, "answer": said} for who, said in decisions.items()]
    assert answers(jsonl(*lines), VALUES) == {("-5", "ana"): "Power"}


def test_prodigy_yes_or_no_lines_make_one_answer():
    decisions = [("ana", "Power", "accept"), ("ana", "Wealth", "accept"), ("bo", "Power", "reject")]
    # Nobody knows what cy and di would have said of Wealth.
    decisions += [("bo", "Wealth", "reject"), ("cy", "Power", "accept"), ("di", "Power", "reject")]
    decisions += [("di", "Wealth", "ignore")]
    lines = [
        {"text": "A", "_input_hash": 5, "_annotator_id": who, "label": label, "answer": said}
        for who, label, said in decisions
    ]
    assert answers(jsonl(*lines), VALUES) == {("5", "ana"): "Power|Wealth", ("5", "bo"): "(none)"}


def test_argilla_counts_only_submitted_responses():
    record = {
        "id": "r1",
        "status": "pending",
        "text": "A",
        "q.responses": [["Wealth", "Power"], ["Nature"], ["Nature"]],
        "q.responses.users": ["u1", "u2", "u3"],
        "q.responses.status": ["submitted", "draft", "discarded"],
        "q.suggestion": ["Nature"],
    }
    as_csv = ",".join(record) + "\n" + ",".join(f'"{value}"' for value in record.values())
    for source in (jsonl([record], name="a.json"), csv(as_csv)):
        assert answers(source, VALUES) == {("r1", "u1"): "Power|Wealth"}


def test_argilla_without_statuses_is_refused_unless_drafts_are_to_count():
    record = {
        "id": "r1",
        "fields": {"text": "A"},
        "responses": {"q": [{"value": 2, "user_id": "u"}]},
    }
    as_csv = ",".join(record) + "\n" + ",".join(f'"{value}"' for value in record.values())
    for source in (jsonl(record), jsonl({"r1": record}), csv(as_csv)):
        with pytest.raises(InputError, match=r"drafts.*flatten=True.*--count-drafts"):
            answers(source)
        assert answers(source, count_drafts=True) == {("r1", "u"): "2"}
        assert read_rows(source, need="texts").text.cells() == ["A"]


def test_argilla_lists_as_numpy_prints_them_are_refused():
    export = csv("id,text,q.responses,q.responses.users\nr1,A,['x' 'y'],['u1' 'u2']")
    with pytest.raises(InputError, match="as NumPy prints them"):
        answers(export)


def test_potato_has_a_column_for_each_label():
    export = csv("instance_id,user_id,v.Power,v.Wealth\nd1,ana,Power,Wealth\nd1,bo,,\n")
    assert answers(export, VALUES) == {("d1", "ana"): "Power|Wealth", ("d1", "bo"): "(none)"}


def test_a_damaged_export_names_its_row():
    with pytest.raises(InputError, match="row 2 is not as Label Studio exports it"):
        answers(jsonl([task(1), task(2, "junk")], name="a.json"))
