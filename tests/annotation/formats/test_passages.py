"""Passages in tables and in other tools' exports, as `agreement` reads them."""

import json
from unicodedata import normalize

import pytest

from annotation.codebook import spec
from annotation.errors import InputError
from annotation.formats import ReadOptions, marked_texts, read_variables
from tests.annotation.formats.files import csv, jsonl, workbook

HEAD = "item,annotator,start,end,label\n"
TEXTS = csv("item,text\n1,Ada met Bo in Rome.\n2,Nobody came.\n", "texts.csv")
ROWS = "1,ann,0,3,Name\n1,ann,14,18,Place\n1,bob,8,10,Name\n2,ann,,,\n2,bob,0,6,Name\n"
MARKED = {
    ("1", "ann"): [("Ada", "Name"), ("Rome", "Place")],
    ("1", "bob"): [("Bo", "Name")],
    ("2", "ann"): [],
    ("2", "bob"): [("Nobody", "Name")],
}
NAMES = {"name": "names", "kind": "passages", "labels": ["Name", "Place"]}


def read(*files, codebook=None, name=None, notices=None, **options):
    """{(item, annotator): [(words, label), …]}"""
    codebook = codebook and spec.from_spec({"questions": codebook})
    found = read_variables(files, ReadOptions(**options), codebook, need="answers", models=True)
    rows = (found[name] if name else next(iter(found.values()))).rows()
    marked = marked_texts(rows)
    if notices is not None:
        notices += rows.notices
    readings = [[] for _ in marked.item]
    for n, start, end, label in zip(
        marked.reading, marked.start, marked.end, marked.label, strict=True
    ):
        words = marked.texts[marked.item[n]][start:end]
        readings[n].append((words, marked.question.labels[label].name))
    people = (marked.annotators[number] for number in marked.annotator)
    return dict(zip(zip(rows.item.cells(marked.row), people, strict=True), readings, strict=True))


@pytest.mark.parametrize("codebook", [None, [NAMES, {"name": "tone", "labels": ["Warm", "Cold"]}]])
@pytest.mark.parametrize(
    "files",
    [
        [TEXTS, csv(HEAD + ROWS)],
        [csv(HEAD + ROWS + "1,ann,0,3,Name\n"), TEXTS],
        [TEXTS, csv(HEAD + ROWS.replace("1,ann,14", "1,Ann.,14"))],
        # As R and pandas write them, and under other names.
        [TEXTS, csv(HEAD + ROWS.replace(",,,", ",NA,NA,NA").replace(",3,", ",3.0,"))],
        [TEXTS, csv("Doc;Coder;Start_Char;EndChar;Entity type\n" + ROWS.replace(",", ";"))],
        # Here `text` is the passage's, and `id` too.
        [
            TEXTS,
            csv(
                "id,doc_id,annotator,start,end,label,text\na,1,ann,0,3,Name,Ada\n"
                "b,1,ann,14,18,Place,Rome\nc,1,bob,8,10,Name,Bo\nd,2,ann,,,,\ne,2,bob,0,6,Name,Nobody"
            ),
        ],
        [
            TEXTS,
            csv("item,start,end,label\n1,0,3,Name\n1,14,18,Place\n2,,,", "ann.csv"),
            csv("item,start,end,label\n1,8,10,Name\n2,0,6,Name", "bob.csv"),
        ],
        [
            csv(
                "text,annotator,start,end,label\n"
                + ROWS.replace("1,a", "Ada met Bo in Rome.,a")
                .replace("1,b", "Ada met Bo in Rome.,b")
                .replace("2,", "Nobody came.,")
            )
        ],
        [
            TEXTS,
            jsonl(
                {"item": 1, "annotator": "ann", "spans": [[0, 3, "Name"], [14, 18, "Place"]]},
                {
                    "item": 1,
                    "annotator": "bob",
                    "spans": [{"start": 8, "end": 10, "label": "Name"}],
                },
                {"item": 2, "annotator": "ann", "spans": []},
                {"item": 2, "annotator": "bob", "spans": [[0, 6, "Name"]]},
            ),
        ],
        [
            TEXTS,
            csv(
                "item;annotator;entities\n1;ann;[(0, 3, 'Name'), (14, 18, 'Place')]\n2;ann;[]\n"
                "1;bob;[{'start': 8, 'end': 10, 'label': 'Name'}]\n2;bob;[(0, 6, 'Name')]"
            ),
        ],
        [
            workbook(
                texts=[["item", "text"], [1, "Ada met Bo in Rome."], [2, "Nobody came."]],
                marks=[line.split(",") for line in (HEAD + ROWS).splitlines()],
            )
        ],
    ],
)
@pytest.mark.usefixtures("files_read_in_process")
def test_every_layout_gives_the_same_passages(files, codebook):
    assert read(*files, codebook=codebook) == MARKED


@pytest.mark.parametrize(
    "text",
    [" \tOne 😀 two\r\nthree ", "\ufeffOne two\r\n\r\nthree", "  two\nthree", "e\u0301 two\rthree"],
)
@pytest.mark.usefixtures("files_read_in_process")
def test_offsets_count_a_text_as_the_file_has_it(text):
    places = [(text.index(word), text.index(word) + len(word)) for word in ("two", "three")]
    marks = csv(HEAD + "".join(f"1,ann,{start},{end},Name\n" for start, end in places))
    for texts in (
        csv(f'\ufeffitem,text\r\n1,"{text}"\r\n'),
        jsonl({"item": 1, "text": text}),
        workbook(texts=[["item", "text"], [1, text]]),
    ):
        assert read(texts, marks) == {("1", "ann"): [("two", "Name"), ("three", "Name")]}


def test_an_unquoted_text_keeps_the_space_before_it():
    marks = csv(HEAD + "1,ann,1,2,Name\n1,bob,2,3,Name")
    assert read(csv('item,text\n1, 一二三\n2,"So, "'), marks)["1", "ann"] == [("一", "Name")]


def test_a_cut_word_is_doubted_where_programs_count_differently():
    notices = []
    read(
        csv("item,text\n1,Zoe\u0308 met Bob"), csv(HEAD + "1,a,8,11,N\n1,b,9,12,N"), notices=notices
    )
    assert "row 2: the passage cuts a word" in notices[0]


@pytest.mark.parametrize(
    "change",
    [
        lambda texts: [normalize("NFD", text) for text in texts],
        lambda texts: [f" {texts[0]} ", *texts[1:]],
        lambda texts: [f" {text}" for text in texts],
    ],
)
def test_padding_and_decomposed_accents_leave_passages_on_their_words(change):
    texts = ["Zoë met Nguyễn in 서울, at last.", " Nobody came 😀 to Oslo.", "Only rain fell."]
    words = [["Zoë", "Nguyễn", "서울", "last"], ["Nobody", "Oslo"], ["rain"]]
    marks = "".join(
        f"{n},ann,{text.index(word)},{text.index(word) + len(word)},Name\n"
        for n, text in enumerate(texts)
        for word in words[n]
    )
    table = "".join(f'{n},"{text}"\n' for n, text in enumerate(change(texts)))
    notices = []
    found = read(csv("item,text\n" + table), csv(HEAD + marks), notices=notices)
    assert [[normalize("NFC", word) for word, _ in own] for own in found.values()] == words
    assert len(notices) == 1
    assert "fit the words only if they count" in notices[0]


def test_line_breaks_that_a_program_changed_are_noticed():
    texts, notices = csv('item,text\r\n1,"One\r\ntwo\r\nthree four"\r\n'), []
    found = read(texts, csv(HEAD + "1,ann,4,7,Name\n1,ann,8,13,Name"), notices=notices)
    assert found == {("1", "ann"): [("two", "Name"), ("three", "Name")]}
    assert "a line break as 1 character" in notices[0]


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("2,cy,7,13,Name", "row 7: the passage from 7 to 13 goes past the end .* 12 characters"),
        ("2,cy,5,5,Name", "row 7: .* must end after it starts"),
        ("2,cy,-1,5,Name", 'row 7: "start" must be a whole number from 0, not "-1"'),
        ("2,cy,1,2.5,Name", 'row 7: "end" must be a whole number'),
        ("2,cy,1,,Name", 'row 7: .* no "end"'),
        ("2,cy,,,Name", 'row 7: .* no "start"'),
        ("2,cy,1,5,", "row 7: the passage has no label"),
        ("2,,1,5,Name", "row 7: .* whose"),
        ("3,cy,1,5,Name", 'row 7: texts.csv has no item "3"'),
        ("2,cy,1,5,Nme", 'row 7: "Nme" is not a label'),
        ("2,bob,3,9,Place", "row 7: the passage overlaps that of row 6"),
    ],
)
def test_a_mistake_names_its_row(row, problem):
    with pytest.raises(InputError, match=problem):
        read(TEXTS, csv(HEAD + ROWS + row), codebook=[NAMES | {"overlap": False}])


def test_a_quote_is_checked_and_texts_are_asked_for():
    with pytest.raises(InputError, match='row 2: the passage from 1 to 3 is "da", not "Ada"'):
        read(TEXTS, csv("item,annotator,start,end,label,quote\n1,a,1,3,N,Ada\n1,b,8,10,N,Bo"))
    with pytest.raises(InputError, match="has passages but not their texts"):
        read(csv(HEAD + ROWS))


def test_an_answer_past_the_limit_is_refused():
    texts = csv("item,text\n1," + "x" * 6000)
    with pytest.raises(InputError, match="over the limit of 5,000 passages"):
        read(texts, csv(HEAD + "".join(f"1,ann,{n},{n + 1},Name\n" for n in range(5001))))


def test_the_times_of_a_recording_are_no_passages():
    table = csv(HEAD + "1,ann,0,12,Yes\n1,bob,0,12,No\n2,ann,12,30,Yes\n2,bob,12,30,Yes")
    (variable,) = read_variables([table], need="answers").values()
    assert list(variable.rows().metadata) == ["start", "end"]


def test_one_passage_that_everyone_marked_is_no_time():
    shared = {("1", "a"): [("Ada", "Name")], ("1", "b"): [("Ada", "Name")]}
    assert read(TEXTS, csv(HEAD + "1,a,0,3,Name\n1,b,0,3,Name")) == shared
    assert read(csv(f"text,{HEAD}Ada met,1,a,0,3,Name\nAda met,1,b,0,3,Name")) == shared


def test_a_model_that_marked_nothing_has_read_the_text():
    marks = csv("item,annotator,model,start,end,label\n1,ann,,0,3,Name\n1,,llm,,,")
    assert sorted(read(TEXTS, marks).values()) == [[], [("Ada", "Name")]]


EMOJI = "😀😀 Ada met\nBo"


def span(start, end, text):
    value = {"start": start, "end": end, "text": text, "labels": ["Name"]}
    return {"from_name": "label", "to_name": "text", "type": "labels", "value": value}


def task(*results):
    annotations = [{"completed_by": n, "result": one} for n, one in enumerate(results, start=1)]
    return jsonl({"id": 1, "data": {"text": EMOJI}, "annotations": annotations})


def test_label_studio_offsets_follow_its_quotes():
    choice = {"from_name": "tone", "value": {"choices": ["Warm"]}}
    export = task(
        [span(5, 8, "Ada"), span(9, 15, "met\\nBo"), choice], [span(3, 6, "Ada"), choice], [choice]
    )
    assert read(export, name="label") == {
        ("1", "1"): [("Ada", "Name"), ("met\nBo", "Name")],
        ("1", "2"): [("Ada", "Name")],
        ("1", "3"): [],
    }
    with pytest.raises(InputError, match='not "Eve"'):
        read(task([span(5, 8, "Eve")]))


def test_label_studio_flat_exports():
    flat = {"id": 1, "text": EMOJI, "annotator": 7, "annotation_id": 1, "lead_time": 2}
    spans = [span(5, 8, "Ada")["value"]]
    other = flat | {"annotator": 8, "annotation_id": 2}
    expected = {("1", "7"): [("Ada", "Name")], ("1", "8"): []}
    assert read(jsonl(flat | {"ner": spans}, other)) == expected
    cell = json.dumps(spans).replace('"', '""')
    table = f'id,text,annotator,annotation_id,lead_time,ner\n1,"{EMOJI}",7,1,2,"{cell}"\n'
    assert read(csv(table + f'1,"{EMOJI}",8,2,2,')) == expected


def test_doccano_counts_an_emoji_twice_and_says_what_it_leaves_out():
    record, notices = {"id": 1, "text": EMOJI, "Comments": []}, []
    entity = {"id": 4, "label": "Name", "start_offset": 13, "end_offset": 15}
    ann = jsonl(record | {"label": [[5, 8, "Name"]]}, name="ann.jsonl")
    bob = jsonl(record | {"entities": [entity], "relations": [{"id": 1}]}, name="bob.jsonl")
    cy = jsonl(record | {"label": []}, name="cy.jsonl")
    marked = {("1", "ann"): [("Ada", "Name")], ("1", "bob"): [("Bo", "Name")]}
    assert read(ann, bob, cy, notices=notices) == marked
    assert any("1 left out as relations" in one for one in notices)
    assert read(ann, bob, cy, empty_is_none=True) == marked | {("1", "cy"): []}


def test_prodigy_spans_beside_a_choice():
    def line(who, spans, answer="accept"):
        return {
            **{"text": EMOJI, "_input_hash": 5, "_task_hash": len(spans), "_view_id": "blocks"},
            **{"tokens": [], "options": [], "accept": ["Warm"], "answer": answer},
            **{"_annotator_id": who, "spans": spans},
        }

    ada = [{"start": 3, "end": 6, "token_start": 1, "token_end": 1, "label": "Name"}]
    export = jsonl(line("ann", []), line("ann", ada), line("bob", []), line("cy", ada, "ignore"))
    marked = {("5", "ann"): [("Ada", "Name")], ("5", "bob"): []}
    assert read(export, name="spans") == marked
    choice = line("ann", []) | {"_view_id": "choice"}
    drawn = {
        key: value for key, value in line("ann", ada).items() if key not in ("options", "accept")
    }
    assert read(jsonl(drawn, choice), name="spans") == {("5", "ann"): [("Ada", "Name")]}
    assert read(export, codebook=[NAMES, {"name": "tone", "labels": ["Warm"]}]) == marked
