import pytest

from annotation.codebook.codes import label_codes
from annotation.codebook.spec import from_spec, to_spec
from annotation.errors import InputError
from annotation.formats import read_codebook
from tests.annotation.formats.files import csv, workbook
from tests.factories import CLIMATE

GROUPS = {"Jobs": ("Economy",), "Trade": ("Economy",), "Health": ("Society",)}


def groups(source):
    nodes = read_codebook(source).question().walk()
    return {node.name: path for path, node in nodes if not node.children}


@pytest.mark.parametrize(
    "rows",
    [
        "Economy,Jobs\nEconomy,Trade\nSociety,Health",
        "Economy,Jobs\neconomy.,Trade\nSociety,Health",
        "Economy,Jobs\n,Trade\nSociety,Health",
        "Economy,\n,Jobs\n,Trade\nSociety,\n,Health",
    ],
)
def test_groups_are_read_however_they_are_typed(rows):
    assert groups(csv(f"theme,code\n{rows}")) == GROUPS


def test_an_inner_group_ends_with_its_outer_one():
    found = groups(csv("theme,subgroup,code\nA,X,a\n,,b\n,Y,c\nB,,d"))
    assert found == {"a": ("A", "X"), "b": ("A", "X"), "c": ("A", "Y"), "d": ("B",)}


def test_where_groups_are_repeated_an_empty_one_is_none():
    sheet = csv("theme,code\nEconomy,Jobs\nEconomy,Trade\nSociety,Health\n,Other")
    assert groups(sheet) == GROUPS | {"Other": ()}


@pytest.mark.usefixtures("files_read_in_process")
def test_a_sheet_of_notes_is_passed_over():
    rows = [["theme", "code"], *([path[0], name] for name, path in GROUPS.items())]
    assert groups(workbook(About=[["Agreed on in March."]], Frames=rows)) == GROUPS


@pytest.mark.parametrize("rows", ["", "Economy,\nSociety,"])
def test_a_sheet_without_labels_is_refused(rows):
    with pytest.raises(InputError, match='no label in the column "code"'):
        read_codebook(csv(f"theme,code\n{rows}"))


def summary(codebook):
    """By name: the kind, the condition, and each label's code."""
    return {
        one.name: (
            "several" if one.multiple else one.scale if one.kind == "labels" else one.kind,
            codebook.condition_in_words(one),
            {label.name: label_codes(one)[label.id,] for label in one.labels},
        )
        for one in codebook.questions
    }


STUDY = {
    "relevant": ("nominal", "", {"No": 0, "Yes": 1}),
    "tone": ("ordinal", "relevant is Yes", {"Bad": -1, "Good": 1}),
    "sources": ("number", "", {}),
}
PROMPT = "About climate?"


@pytest.mark.parametrize(
    "text",
    [
        # A row for the variable, above its labels.
        "Variable,Question,Type,Condition,Code,Label\nrelevant,About climate?,single,,,\n"
        ",,,,0,No\n,,,,1,Yes\n,,,,,\ntone,,Likert,relevant = Yes,,\n,,,,-1,Bad\n,,,,1,Good\n"
        "sources,,count,,,",
        # Named beside its first label, with the condition as a code.
        "variable;prompt;kind;filter;value;category\nrelevant;About climate?;;;0;No\n;;;;1,0;Yes\n"
        "tone;;ordinal;only if relevant == 1;-1;Bad\n;;;;1;Good\nsources;;number;;;",
        # Named in every row.
        "question,prompt,scale,ask if,label\nrelevant,About climate?,nominal,,0 = No\n"
        "Relevant,About climate?,nominal,,1 = Yes\ntone,,ordinal,{relevant: [Yes]},-1 = Bad\n"
        "tone,,ordinal,,1 = Good\nsources,,interval,,",
        # A data dictionary.
        "Variable name,Label,Type,Measure,Values,Asked if\n"
        'relevant,About climate?,Numeric,Nominal,"0=No, 1=Yes",\n'
        "tone,,Numeric,Ordinal,\"-1, Bad | 1, Good\",[relevant] = '1'\nsources,,Numeric,Scale,,",
        # The wording stands in the column of labels.
        "variable,code,label,type,if\nrelevant,,About climate?,,\n,0,No,,\n,1,Yes,,\n"
        "tone,,,scale,relevant is yes\n,-1,Bad,,\n,1,Good,,\nsources,0-50,,numeric,",
    ],
    ids=range(5),
)
def test_questions_are_read_however_researchers_lay_them_out(text):
    codebook = read_codebook(csv(text))
    assert summary(codebook) == STUDY
    assert codebook.question("relevant").prompt == PROMPT
    assert not any(one.numbered for one in codebook.questions)


@pytest.mark.usefixtures("files_read_in_process")
def test_variables_and_their_values_on_two_sheets():
    book = workbook(
        Variables=[
            ["variable", "type", "condition"],
            ["relevant", "binary"],
            ["tone", "ordinal", "relevant=1"],
            ["sources", "integer"],
        ],
        Values=[
            ["variable", "code", "meaning"],
            *(["relevant", 0, "No"], ["", 1, "Yes"], ["tone", -1, "Bad"], ["", 1, "Good"]),
        ],
    )
    assert summary(read_codebook(book)) == STUDY


def test_kinds_that_need_no_rows_of_labels():
    sheet = csv(
        "variable,kind,values,optional,description,condition\nabout,yes/no,,–,,n/a\n"
        "tone,scale,1-3,,Of the lead.,\nframes,select all that apply,War; Trade or aid,,,\n"
        "note,free text,,x,,about = Yes and frames is Trade or aid and tone = 1 or 3"
    )
    codebook = read_codebook(sheet)
    condition = "about is Yes and frames is Trade or aid and tone is 1 or 3"
    assert summary(codebook) == {
        "about": ("nominal", "", {"Yes": 1, "No": 2}),
        "tone": ("ordinal", "", {"1": 1, "2": 2, "3": 3}),
        "frames": ("several", "", {"War": 1, "Trade or aid": 2}),
        "note": ("text", condition, {}),
    }
    assert [one.required for one in codebook.questions] == [True, True, True, False]
    assert codebook.question("tone").help == "Of the lead."


def test_what_a_sheet_leaves_out_stays_as_the_project_has_it():
    base = from_spec(CLIMATE)
    sheet = csv(
        "variable,label\nrelevant,Yes|No\nframes,Conflict|Economy|Morality\ntone,1-5\n"
        "sources,\nnote,"
    )
    assert to_spec(read_codebook(sheet, base)) == to_spec(base)


def test_a_question_beside_each_label_is_part_of_its_definition():
    question = read_codebook(csv("label,code,question\nA,7,Is it a?\nB,9,Is it b?")).question()
    assert [(node.value, node.definition) for node in question.nodes] == [
        (7, "question: Is it a?"),
        (9, "question: Is it b?"),
    ]


def test_wording_too_long_for_a_name_is_the_prompt():
    wording = "Does the article say that any level of government can ease the problem?"
    (question,) = read_codebook(csv(f"question,answer\n{wording},Yes\n,No")).questions
    assert (question.name, question.prompt) == ("q1", wording)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("variable,label\n,A\nx,B\nx,C", 'row 2 has nothing under "variable"'),
        ("variable,label\nage,Age in years\nsex,Sex", 'row 2: "age" needs two labels'),
        ("variable,type,label\nx,date,", 'row 2: "date" is no kind'),
        ("variable,type,label\nx,multiple choice,A|B", "two things"),
        ("variable,type,label\nx,text,A|B", "can have no labels"),
        ("variable,type,label\nx,ordinal,A\nx,several,B", "row 3 gives .* another kind"),
        ("variable,label,if\nx,A|B,\ny,C|D,x != A", "is no condition"),
        ("variable,label,if\nx,A|B,y = C\ny,C|D,", "is no condition on earlier"),
        ("variable,label,if\nx,A|B,\ny,C|D,x = E", '"E" is not a label'),
        ("variable,label\n" + "".join(f"v{n},A|B\n" for n in range(101)), "at most 100"),
    ],
    ids=range(10),
)
def test_a_sheet_of_questions_that_cannot_be_read_says_why(text, cause):
    with pytest.raises(InputError, match=cause):
        read_codebook(csv(text))
