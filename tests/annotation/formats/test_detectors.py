"""Each kind of sheet gives the right reading, a question whose answers work, or a refusal."""

import random

import pandas
import pyreadstat
import pytest

import intercoder
from annotation.codebook import spec
from annotation.errors import ChoiceError, InputError, UnknownLabelsError
from annotation.formats import ReadOptions, read_rows
from reliability.dashboard.html import as_html
from reliability.report.from_file import file_report
from reliability.report.sections import section
from reliability.report.text import as_text
from tests.annotation.formats.files import VALUES, answers, csv, jsonl, workbook, zipped

ITEMS, PEOPLE = range(30), ("Ana", "Bo")


def simulated(labels, seed):
    draw = random.Random(seed)
    truth = [draw.choice(labels) for _ in ITEMS]
    return {p: [t if draw.random() < 0.85 else draw.choice(labels) for t in truth] for p in PEOPLE}


CODES = {"threat": simulated("123", 1), "blame": simulated("123", 2)}
THREAT = CODES["threat"]
PAIRS = [(variable, person) for variable in CODES for person in PEOPLE]


def table(header, rows, name="file.csv"):
    lines = [header] * bool(header) + [",".join(f'"{cell}"' for cell in row) for row in rows]
    return csv("\n".join(lines), name)


def figures(report):
    if "questions" in report:
        return [figures(one) for one in report["questions"].values()]
    return report["items"], report["answers"], pytest.approx(report["alpha"]["value"])


def measured(source, scale="", **options):
    return figures(file_report(source, ReadOptions(**options), None, scale))


def plain(codes):
    rows = [(i, p, codes[p][i]) for i in ITEMS for p in PEOPLE if codes[p][i]]
    return table("item,annotator,label", rows)


def side_by_side(name):
    header = ",".join(["id", *(name(*pair) for pair in PAIRS)])
    return table(header, [(i, *(CODES[v][p][i] for v, p in PAIRS)) for i in ITEMS])


def own_rows(person):
    return [(i, *(codes[person][i] for codes in CODES.values())) for i in ITEMS]


LONG = [(i, p, *(c[p][i] for c in CODES.values())) for i in ITEMS for p in PEOPLE]
SEVERAL = {
    "columns": table("id,coder,threat,blame", LONG),
    "with the coder's age, notes and an unusual id": table(
        "article,coder,threat,blame,age,coder notes",
        [(*row, len(row[1]), "hm" * (row[0] == len(row[1]))) for row in LONG],
    ),
    "a variable column": table(
        "id,coder,variable,value", [(i, p, v, CODES[v][p][i]) for i in ITEMS for v, p in PAIRS]
    ),
    "a variable column, wide": table(
        "id,Question,Ana,Bo",
        [(i, v, *(CODES[v][p][i] for p in PEOPLE)) for i in ITEMS for v in CODES],
    ),
    "threat_Ana": side_by_side(lambda v, p: f"{v}_{p}"),
    "Ana.threat": side_by_side(lambda v, p: f"{p}.{v}"),
    "threat (Ana)": side_by_side(lambda v, p: f"{v} ({p})"),
    "threat1": side_by_side(lambda v, p: f"{v}{PEOPLE.index(p) + 1}"),
    "ReCal2": table("", [[CODES[v][p][i] for v, p in PAIRS] for i in ITEMS]),
    "ReCal2 with ids and a separator too many": table(
        "", [[i + 10, *(CODES[v][p][i] for v, p in PAIRS), ""] for i in ITEMS]
    ),
    "a file each": [table("id,threat,blame", own_rows(p), f"{p}.csv") for p in PEOPLE],
    "a folder each": zipped(
        {f"{p}/codes.csv": table("ID,threat,blame", own_rows(p)).data for p in PEOPLE}
    ),
    "a sheet each": workbook(
        Codebook=[["code", "meaning"], [1, "low"], [2, "high"]],
        **{p: [["nr", "threat", "blame"], *own_rows(p)] for p in PEOPLE},
    ),
    "two grids of a form": table(
        ",".join(["Timestamp", *(f"{v} [Text {i}]" for v in CODES for i in ITEMS)]),
        [("2025/02/10", *(c[p][i] for c in CODES.values() for i in ITEMS)) for p in PEOPLE],
    ),
    "Microsoft Forms": table(
        "ID,Start time,Completion time,Email,Name,"
        + ",".join(f"{name} - Text {i}" for name in CODES for i in ITEMS),
        [
            (
                n,
                "2025-02-10",
                "2025-02-10",
                "anonymous",
                p,
                *(c[p][i] for c in CODES.values() for i in ITEMS),
            )
            for n, p in enumerate(PEOPLE)
        ],
    ),
    "MTurk with spaces": table(
        "HIT Id,Worker Id,Assignment Status,Input.tweet,Answer.threat,Answer.blame",
        [(i, p, "Approved", f"T {i}", *codes) for i, p, *codes in LONG]
        + [(0, "Cy", "Rejected", "T 0", 3, 3)],
    ),
    "MTurk": table(
        "HITId,WorkerId,AssignmentStatus,Input.tweet,Answer.threat,Answer.blame,Answer.comments",
        [(i, p, "Approved", f"T {i}", *codes, "") for i, p, *codes in LONG]
        + [(0, "Cy", "Rejected", "T 0", 3, 3, "")],
    ),
}


@pytest.mark.parametrize("layout", SEVERAL)
@pytest.mark.usefixtures("files_read_in_process")
def test_every_layout_of_several_variables_gives_each_its_own_figures(layout):
    assert measured(SEVERAL[layout]) == [measured(plain(codes)) for codes in CODES.values()]


@pytest.mark.parametrize("layout", ["columns", "a variable column", "threat_Ana", "a file each"])
def test_one_variable_and_its_scale_can_be_chosen(layout):
    source, blame = SEVERAL[layout], plain(CODES["blame"])
    assert measured(source, question="Blame") == measured(source, label="blame") == measured(blame)
    scaled = [measured(plain(THREAT)), measured(blame, "ordinal")]
    assert measured(source, ["blame=ordinal"]) == scaled
    with pytest.raises(InputError, match='"tone"'):
        measured(source, question="tone")
    with pytest.raises(InputError, match="names no variable"):
        measured(source, "tone=ordinal")


def test_several_variables_make_one_table_with_holstis_agreement():
    report = file_report(SEVERAL["columns"])
    same = sum(a == b for a, b in zip(*THREAT.values(), strict=True)) / len(ITEMS)
    assert report["questions"]["threat"]["holsti"] == pytest.approx(same)
    assert f"{same:.1%}" in as_text(report)
    assert [row[0] for row in section(report, "questions").lines()[1:]] == list(CODES)
    assert 'id="q1-labels"' in as_html(report)


def wide(codes, header="id,coder1,coder2"):
    return table(header, [(i, *(codes[p][i] for p in PEOPLE)) for i in ITEMS])


def with_gaps(codes, mark):
    return codes | {"Bo": [mark if i % 4 == 0 else c for i, c in enumerate(codes["Bo"])]}


WORDS = simulated(["pos", "neg", "neu"], 3)


@pytest.mark.parametrize(
    ("codes", "mark"),
    [(THREAT, "99"), (THREAT, "-99"), (THREAT, "None"), (WORDS, "NA"), (WORDS, "999")],
)
def test_a_code_that_may_mean_missing_is_asked_about(codes, mark):
    sheet = wide(with_gaps(codes, mark))
    with pytest.raises(ChoiceError, match=f'"{mark}"') as asked:
        measured(sheet)
    assert (asked.value.field, asked.value.choices) == ("odd_codes", ["missing", "labels"])
    assert asked.value.preview[0] == ["id", "coder1", "coder2"]
    expected = measured(plain(with_gaps(codes, "")))
    assert measured(sheet, odd_codes="missing") == measured(sheet, missing=(mark,)) == expected
    assert measured(sheet, odd_codes="labels") == measured(plain(with_gaps(codes, "other")))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (("1.200", "2,5"), [1200, 2.5]),
        (("1,200", "2.5"), [1200, 2.5]),
        (("1.200", "2.5"), [1.2, 2.5]),
        (("1\xa0200", "1.234.567"), [1200, 1234567]),
        (("1,200", "1,234.5"), [1200, 1234.5]),
    ],
)
def test_thousands_are_told_from_decimals_by_the_other_numbers(cells, numbers):
    sheet = csv("id\tcoder1\tcoder2\n1\t" + "\t".join(cells), "a.tsv")
    assert list(map(float, answers(sheet).values())) == numbers


def test_rows_are_skipped_by_their_numbers():
    sheet = csv("id,coder1,coder2\npilot,b,a\n1,a,a\n2,b,b")
    assert answers(sheet, skip_rows=("2", "4")) == {("1", "coder1"): "a", ("1", "coder2"): "a"}
    with pytest.raises(InputError, match="takes numbers of rows"):
        answers(sheet, skip_rows=("pilot",))


def test_files_in_which_the_same_people_answer_the_same_items_are_variables():
    files = [
        table("id,coder,label", [(i, p, codes[p][i]) for i in ITEMS for p in PEOPLE], f"{name}.csv")
        for name, codes in CODES.items()
    ]
    assert measured(files) == [measured(plain(codes)) for codes in CODES.values()]


def test_a_blank_among_ticks_is_the_codebooks_no():
    found = answers(
        csv("id,coder1,coder2\n1,yes,\n2,,"), spec.from_spec({"labels": ["Yes", "No"]}).question()
    )
    assert list(found.values()) == ["Yes", "No", "No", "No"]


def test_99_among_percentages_is_a_value():
    assert measured(wide(simulated(["20", "75", "99"], 4)))[1] == 60


def test_an_empty_cell_among_single_labels_is_asked_about_but_not_among_ticks():
    gaps = with_gaps(WORDS, "")
    sheet = table("id,coder,tone", [(i, p, gaps[p][i]) for i in ITEMS for p in PEOPLE])
    with pytest.raises(ChoiceError, match="--empty"):
        measured(sheet)
    assert measured(sheet, empty="missing") == measured(plain(gaps))
    assert measured(wide(simulated(["x", ""], 5))) == measured(plain(simulated(["x", "no"], 5)))


QUALTRICS = "StartDate,EndDate,Status,ResponseId,age," + ",".join(f"Q{i}" for i in ITEMS)
ONE = {
    "counts": table(
        "id,1,2,3,total",
        [(i, *(sum(THREAT[p][i] == c for p in PEOPLE) for c in "123"), 2) for i in ITEMS],
    ),
    "descriptions": table(
        "id,coder1,coder2",
        [("Number", "First coder's code", "Second coder's code"), ("", "1 = low", "1 = low")]
        + [(i, *(THREAT[p][i] for p in PEOPLE)) for i in ITEMS],
    ),
    "a description without numbers, and sums without a name": table(
        "text,coder1,coder2",
        [("The sentence", "1, 2 or 3", "1, 2 or 3")]
        + [(f"T {i}", *(THREAT[p][i] for p in PEOPLE)) for i in ITEMS]
        + [("", *(sum(map(int, THREAT[p])) for p in PEOPLE))],
    ),
    "a final file each, without a header": [
        table("", [(f"a{i}", THREAT[p][i]) for i in ITEMS], f"{p} final.csv") for p in PEOPLE
    ],
    "texts in another file": [
        table("id,text", [(i, f"T {i}") for i in ITEMS]),
        wide(THREAT, "id,Ana,Bo"),
    ],
    "a gold column": table(
        "id,Ana,Bo,gold", [(i, *(THREAT[p][i] for p in PEOPLE), 1 + i % 3) for i in ITEMS]
    ),
    "Qualtrics": table(
        QUALTRICS,
        [
            ("Start", "End", "Type", "ID", "Your age?", *(f"Is text {i} good?" for i in ITEMS)),
            ("2026-01-01", "", "Survey Preview", "R_0", 1, *"1" * len(ITEMS)),
            *(("2026-01-01", "", "IP Address", p, 40 + len(p), *THREAT[p]) for p in PEOPLE),
        ],
    ),
    "a form for each item": table(
        "Timestamp,Your name,Which article?,Threat",
        [(f"2025/02/10 9:{i}:{len(p)}", p, i + 100, THREAT[p][i]) for i in ITEMS for p in PEOPLE],
    ),
    "a file each, with a text twice": [
        table(f"text,{p}", [(f"T {i % 29}", THREAT[p][i]) for i in ITEMS], f"{p}.csv")
        for p in PEOPLE
    ],
    "a code for each sentence": table(
        "id,coder1,coder2",
        [(i, *("; ".join(THREAT[p][i : i + 5]) for p in PEOPLE)) for i in ITEMS[::5]],
    ),
    "Prodigy's tasks": jsonl(
        *(
            {"text": "T", "_input_hash": i // 2, "_task_hash": i, "_annotator_id": p}
            | {"accept": [THREAT[p][i]], "answer": "accept"}
            for i in ITEMS
            for p in PEOPLE
        )
    ),
}


@pytest.mark.parametrize("shape", ONE)
def test_other_shapes_give_the_plain_tables_figures(shape):
    assert measured(ONE[shape]) == measured(plain(THREAT))


def test_counts_of_votes_say_nothing_about_annotators():
    report = file_report(ONE["counts"])
    assert (report["pairs"], report["by_annotator"], report["kappa"]["value"]) == ([], [], None)
    assert as_text(report) and as_html(report)


@pytest.mark.parametrize(
    ("source", "choice"),
    [
        (table("", [THREAT[p][::-1] for p in PEOPLE]), "rows"),
        (wide(THREAT, "id,label1,label2"), "columns"),
        (wide(THREAT, "respondent,Q1,Q2"), "columns"),
    ],
)
def test_a_layout_that_reads_two_ways_is_asked_about(source, choice):
    with pytest.raises(ChoiceError, match=f"--layout {choice}") as asked:
        measured(source)
    assert choice in asked.value.choices
    assert measured(source, layout=choice) == measured(plain(THREAT))


@pytest.mark.usefixtures("files_read_in_process")
def test_sheets_of_variables_do_not_pass_for_annotators():
    sheets = {v: [["id", *PEOPLE], *zip(ITEMS, *c.values(), strict=True)] for v, c in CODES.items()}
    with pytest.raises(ChoiceError, match="file-per-variable"):
        measured(workbook(**sheets))
    assert measured(workbook(**sheets), layout="file-per-variable") == measured(SEVERAL["columns"])


@pytest.mark.parametrize("written", ["[{}]", "c({})", "{{{}}}"])
def test_a_list_is_a_set_of_labels(written):
    cells = [written.format(names) for names in ("a, b", "b, a", "c")]
    sheet = table("item,annotator,label", zip("112", "ABA", cells, strict=True))
    assert list(answers(sheet).values()) == ["a|b", "a|b", "c"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (csv('id,coder1,coder2\n1,"1, 1, 2","1, 2"'), '"1, 1, 2" repeats a label'),
        (csv("coder1,coder2\nx,x\n,\nx,"), "add a column of ids"),
        (
            jsonl(
                {
                    "data": {"text": "A"},
                    "annotations": [
                        {"result": [{"from_name": "q", "value": {"choices": ["a"], "start": 0}}]}
                    ],
                }
            ),
            "region",
        ),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(source, cause):
    with pytest.raises(InputError, match=cause):
        measured(source)


def test_spss_has_value_labels_missing_values_and_an_order(tmp_path):
    frame = pandas.DataFrame(with_gaps(THREAT, "9")).astype(float)
    names = {1: "low", 2: "middle", 3: "high"}
    labels, path = dict.fromkeys(PEOPLE, names), tmp_path / "a.sav"
    pyreadstat.write_sav(frame, path, variable_value_labels=labels, missing_ranges={"Bo": [9]})
    assert set(file_report(path)["labels"]) == set(names.values())
    assert measured(path, "ordinal") == measured(plain(with_gaps(THREAT, "")), "ordinal")
    pyreadstat.write_dta(
        frame[frame != 9], stata := tmp_path / "a.dta", variable_value_labels=labels
    )
    assert len(answers(stata, spec.from_spec({"labels": list(names.values())}).question())) == 52


def test_all_unknown_labels_are_named_at_once_and_can_be_mapped():
    sheet = csv("item,annotator,label\n1,a,money\n1,b,might|Nature\n2,a,??")
    with pytest.raises(UnknownLabelsError, match=r"money.*might") as refused:
        answers(sheet, VALUES)
    assert refused.value.labels == ["money", "might", "??"]
    found = answers(sheet, VALUES, map=("money=Wealth", "Might=Power", "??="))
    assert [set(label.split("|")) for label in found.values()] == [{"Wealth"}, {"Power", "Nature"}]


def test_one_variable_is_asked_for_where_only_one_can_be_used():
    with pytest.raises(ChoiceError) as asked:
        read_rows(SEVERAL["a variable column"], need="answers")
    assert (asked.value.field, asked.value.choices) == ("question", list(CODES))


def test_a_frame_is_measured_shown_and_gives_frames():
    frame = pandas.DataFrame(LONG, columns=["id", "coder", *CODES]).astype({"threat": float})
    report = intercoder.agreement(frame, scale={"blame": "ordinal"})
    assert figures(report) == measured(SEVERAL["columns"], "blame=ordinal")
    assert report.table()["Question"].tolist() == list(CODES)
    assert len(report.questions["threat"].tables["labels"]) == 3
    assert "Holsti" in report._repr_html_()
    by_person = frame.pivot(index="id", columns="coder", values="threat")
    by_person.iloc[::4, 1] = None
    assert figures(intercoder.agreement(by_person)) == measured(plain(with_gaps(THREAT, "")))
