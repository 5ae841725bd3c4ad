import argparse

import pytest

from annotation.errors import ChoiceError, InputError
from annotation.formats import ReadOptions, add_read_arguments, read_rows
from tests.annotation.formats.files import HEADLINES, VALUES, answers, csv

SETS = {("1", "ana"): "Power|Wealth", ("1", "bo"): "(none)", ("2", "ana"): "Nature"}


@pytest.mark.parametrize(
    "text",
    [
        "item,annotator,label\n1,ana,wealth |POWER\n1,bo,\n2,ana,Nature",
        "item,annotator,label\n1,ana,Power\n1,bo,(none)\n2,ana,Nature\n1,ana,Wealth",
        "item,annotator,label\n1,ana,\"Power, Wealth\"\n1,bo,[]\n2,ana,['Nature']",
        "item,ana,bo\n1,Power|Wealth,(none)\n2,Nature,",
        "text,ana,bo\nOne,Power|Wealth,(none)\nTwo,Nature,",
        "item,coder,Wealth,power,Nature\n1,ana,1,1,0\n1,bo,0,0,0\n2,ana,0,0,1\n2,bo,,,",
        "item,coder,Wealth,Power,Nature\n1,ana,x,x,\n1,bo,,,\n2,ana,,,x",
        "annotator,1,2\nana,Power|Wealth,Nature\nbo,(none),",
    ],
)
def test_every_layout_gives_the_same_answers(text):
    assert answers(csv(text), VALUES) == SETS


def test_a_row_for_each_text_and_label_is_asked_about_and_then_read():
    sheet = csv("text,value_name,coder1,coder2\nA,Power,1,0\nA,Wealth,1,0\nB,Power,0,\nB,Wealth,2,")
    with pytest.raises(ChoiceError, match='--label "value_name"'):
        answers(sheet)
    assert answers(sheet, label="value_name") == {
        ("1", "coder1"): "Power|Wealth",
        ("1", "coder2"): "(none)",
        ("2", "coder1"): "Wealth",
    }


def test_category_and_valence_in_two_columns_make_one_label():
    sheet = csv(
        "id,coder,category,valence\n1,ana,cyber issues,neg\n1,bo,Spam,Neutral\n2,bo,Deals,+1"
    )
    assert list(answers(sheet, HEADLINES).values()) == [
        "Cyber Issues - Negative",
        "Spam",
        "Deals - Positive",
    ]


def test_any_dash_and_case_is_the_codebooks_label():
    found = answers(csv("item,label\n1,Cyber issues – negative"), HEADLINES)
    assert found == {("1", ""): "Cyber Issues - Negative"}


def test_labels_that_look_missing_or_alike_stay_distinct():
    names = ["NA", "None", "null", "Aa", "BB", "1", "10"]
    sheet = "item,annotator,label\n" + "".join(f"{n},ana,{name}\n" for n, name in enumerate(names))
    assert list(answers(csv(sheet)).values()) == names


def test_an_empty_label_is_none_among_ticks_and_not_coded_among_numbers():
    words, numbers = (csv(f"item,annotator,code\n1,ana,{x}\n1,bo, \n") for x in ("yes", "0"))
    assert answers(words) == {("1", "ana"): "yes", ("1", "bo"): "(none)"}
    assert answers(words, missing=("",)) == {("1", "ana"): "yes"}
    assert answers(numbers) == {("1", "ana"): "0"}


def test_an_empty_gold_cell_is_not_coded():
    assert answers(csv("item,label\n1,\n2,(none)"), VALUES) == {("2", ""): "(none)"}


def test_two_rows_of_one_annotator_are_an_error_with_one_label_per_answer():
    with pytest.raises(InputError, match='rows 2 and 4: "ana" has two answers for the item "1"'):
        answers(csv("item,annotator,label\n1,ana,a\n1,bo,a\n1,ana,b"))


def test_one_id_with_two_targets_is_two_items():
    rows = read_rows(csv("id,text,target\n1,A buys B,A\n1,A buys B,B\n1,A buys B,A"))
    assert rows.item_index.tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ("tone_c1,tone_c2,topic_c1,topic_c2\n1,1,2,3", ["tone", "topic"]),
        ("id,coder,tone,topic\n1,a,1,x\n1,b,2,y", ["tone", "topic"]),
        ("id,coder,sentiment,irony\n1,a,good,no\n2,a,bad,yes", ["sentiment", "irony"]),
    ],
)
def test_several_variables_are_asked_about_by_name(text, choices):
    with pytest.raises(ChoiceError) as asked:
        answers(csv(text))
    assert asked.value.choices == choices
    assert answers(csv(text), label=choices[0])


def test_named_columns_that_agree_are_annotators_and_the_reading_is_told():
    rows = read_rows(csv("Meg,Owen\n0,1\n1,1\n0,0"), need="answers")
    assert rows.annotator.values == ["Meg", "Owen"]
    assert "one column per annotator" in rows.notices[0]


def test_a_column_that_may_be_metadata_is_no_label_unless_the_codebook_has_its_values():
    rows = read_rows(csv("text,category\nA,sport\nB,politics"), None, VALUES)
    assert (rows.kind, list(rows.metadata)) == ("texts", ["category"])
    assert "Kept as metadata" in rows.notices[0]
    assert read_rows(csv("text,category\nA,Power"), None, VALUES).kind == "gold"


def test_a_model_column_makes_predictions_and_never_gold():
    assert read_rows(csv("item,model,label\n1,llm,Power"), None, VALUES).kind == "predictions"


def test_rows_that_start_with_1_and_2_may_have_names_or_not():
    sheet, options = csv("1,2,1,3\n2,2,1,3"), {"annotators_in_rows": True, "no_header": True}
    with pytest.raises(ChoiceError, match="names or answers") as asked:
        answers(sheet, **options)
    assert [len(answers(sheet, layout=one, **options)) for one in asked.value.choices] == [6, 8]


def test_a_bare_matrix_of_codes_loses_no_row():
    assert len(answers(csv("1,2\n2,2\n1,1\n1,2"))) == 8


def test_people_named_like_an_abbreviation_do_not_crowd_out_the_others():
    assert {who for _, who in answers(csv("id,Anna,Anne,Bob\n1,a,a,b\n2,b,b,a"))} == {
        "Anna",
        "Anne",
        "Bob",
    }


def test_one_name_in_two_cases_is_one_person_unless_both_answer_an_item():
    assert set(answers(csv("id,coder,label\n1,Ana,a\n2,ana,a"))) == {("1", "Ana"), ("2", "Ana")}
    assert set(answers(csv("id,coder,label\n1,Ana,a\n1,ana,a"))) == {("1", "Ana"), ("1", "ana")}


def test_options_come_from_the_command_line():
    parser = argparse.ArgumentParser()
    add_read_arguments(parser)
    parsed = parser.parse_args(["--wide", 'a, b,"c,d"', "--missing", "99", "--missing", " "])
    expected = ReadOptions(wide=("a", "b", "c,d"), missing=("99", ""))
    assert ReadOptions.from_arguments(vars(parsed)) == expected


@pytest.mark.parametrize("corner", ["", "name"])
def test_a_matrix_with_a_row_per_annotator_is_not_read_as_a_column_each(corner):
    file = csv(f"{corner},u1,u2,u3,u4,u5,u6\nana,a,b,a,b,a,b\nbo,a,b,b,a,a,b\n")
    rows = read_rows(file, need="answers")
    assert (rows.annotator.values, len(rows.item_rows)) == (["ana", "bo"], 6)
    with pytest.raises(InputError, match="more columns than rows"):
        read_rows(csv("1,2,1,2,1,2\n1,2,2,1,1,2\n2,1,1,2,1,2\n"), need="answers")


def test_columns_of_label_sets_are_seen_to_be_annotators_without_a_codebook():
    file = csv("item,ana,bo\n1,a|b,b|a|c\n2,c,a|c\n3,b|c,b\n")
    assert read_rows(file, need="answers").annotator.values == ["ana", "bo"]


TWO_VARIABLES = "1,1,2,3,3\n2,2,2,1,2\n3,3,1,2,1\n"


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        (",Frame,,Topic,\nID,Ana,Bo,Ana,Bo", ("Frame Ana", "Frame Bo")),
        ("ID,Frame,,Topic,\n,Ana,Bo,Ana,Bo", ("Frame Ana", "Frame Bo")),
        ("Article,Frame,Frame,Topic,Topic\nArticle,Ana,Bo,Ana,Bo", ("Frame Ana", "Frame Bo")),
        (",Frame,,Topic,\nID,Coder 1,Coder 2,Coder 1,Coder 2", ("Frame Coder 1", "Frame Coder 2")),
        ("ID,Ana,Bo,Ana,Bo", ("Ana", "Bo")),
        ("ID,Ana_frame,Bo_frame,Ana_topic,Bo_topic", ("Ana_frame", "Bo_frame")),
        ("ID,frame1,frame2,topic1,topic2", ("frame1", "frame2")),
        (
            "ID,Ana (round 1),Bo (round 1),Ana (round 2),Bo (round 2)",
            ("Ana (round 1)", "Bo (round 1)"),
        ),
    ],
)
def test_two_variables_of_two_annotators_never_pass_for_four_annotators(header, columns):
    sheet = csv(f"{header}\n{TWO_VARIABLES}")
    with pytest.raises(ChoiceError, match="variables"):
        answers(sheet)
    assert list(answers(sheet, wide=columns).values()) == list("122231")


@pytest.mark.parametrize(
    "header", ["ID,Ana Li,Ana Ruiz,Bo Dahl,Bo Sen", "ID,ra1,ra2,ra3,ra4", "ID,Ana,Ana B,Bo,Cy"]
)
def test_annotators_may_share_part_of_a_name(header):
    assert len(answers(csv(f"{header}\n{TWO_VARIABLES}"))) == 12


@pytest.mark.parametrize(
    "text",
    [
        "ID,Ratings,\n,Ana,Bo\n1,1,2\n2,2,2\n3,1,1",
        "| ID | Ana | Bo |\n|---|:---:|---|\n| 1 | 1 | 2 |\n| 2 | 2 | 2 |\n| 3 | 1 | 1 |",
        "ID,Ana,Bo,Final decision\n1,1,2,1\n2,2,2,2\n3,1,1,1",
        "ID,Wave,Ana,Bo,Mean\n1,1,1,2,1.5\n2,1,2,2,2\n3,2,1,1,1",
        "ID,Ana,Bo\n1,1,2\n2,2,2\n3,1,1\nM,1.33,1.67\nSD,0.58,0.58\nN,3,3",
    ],
)
def test_what_stands_around_the_answers_is_not_counted_among_them(text):
    assert answers(csv(text)) == answers(csv("ID,Ana,Bo\n1,1,2\n2,2,2\n3,1,1"))


@pytest.mark.parametrize(
    "text",
    [
        "ID,Ana,Bo\nL,1,2\nM,2,2\nN,1,2",
        "coder,u1,u2\nAB,1,2\nCD,2,2\nSD,1,2",
        "headline,Ana,Bo\nShares fall,1,2\nProfit up,2,2\nMerger agreement,1,2",
    ],
)
def test_a_last_row_that_only_sounds_like_totals_is_kept(text):
    assert len(answers(csv(text))) == 6


@pytest.mark.parametrize(
    "header",
    [
        "id,category_coder1,valence_coder1,category_coder2,valence_coder2",
        "id,Ana,Ana tone,Bo,Bo tone",
        ",Ana,,Bo,\nid,Category,Valence,Category,Valence",
    ],
)
def test_each_annotator_may_have_a_column_of_categories_and_one_of_valences(header):
    sheet = csv(f"{header}\n1,Deals,pos,Deals,Neutral\n2,Spam,,Labor,-1\n3,99,99,Labor,+")
    assert list(answers(sheet, HEADLINES, missing=("99",)).values()) == [
        *("Deals - Positive", "Deals - Neutral"),
        *("Spam", "Labor - Negative"),
        "Labor - Positive",
    ]


@pytest.mark.parametrize(("column", "option"), [("Article ID", "--item"), ("Text", "--metadata")])
def test_ids_that_number_the_answers_are_pointed_out(column, option):
    sheet = csv(f"ID,{column},Coder,Label\n1,a,Ana,x\n2,a,Bo,x\n3,b,Ana,y\n4,b,Bo,x")
    (notice,) = read_rows(sheet, need="answers").notices
    assert f'"{column}"' in notice and option in notice


def test_a_variable_that_is_chosen_because_only_it_varies_is_named():
    sheet = csv("id,coder,frame,topic\n1,a,x,war\n1,b,y,war\n2,a,x,tax\n2,b,x,tax")
    assert read_rows(sheet, need="answers").notices == [
        '"frame" is read as the label, not "topic"; --label changes that.'
    ]


def test_a_first_row_of_minus_signs_is_no_rule_under_the_header():
    assert len(answers(csv("Ana,Bo,Cy\n-,-,-\n+,-,+\n+,+,-"))) == 9
