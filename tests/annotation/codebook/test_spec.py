import pytest

from annotation.codebook import CANNOT_TELL
from annotation.codebook.codes import label_codes
from annotation.codebook.revisions import check_keys_and_codes
from annotation.codebook.spec import builtin, from_spec, to_spec
from annotation.codebook.values import from_key, parse_value, to_json, to_key
from annotation.errors import InputError
from tests.factories import CLIMATE

FILTER = {"name": "a", "labels": ["Yes", "No"]}


def several(*questions):
    return {"questions": list(questions)}


def after_filter(ask_if, **first):
    return several(FILTER | first, FILTER | {"name": "b", "ask_if": ask_if})


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        (several(), "must be a list of questions"),
        (several("a"), "must be a list of questions"),
        (several(FILTER) | {"labels": ["A"]}, "not both"),
        (several({"labels": ["A"]}), 'Question 1 needs a "name"'),
        (several(FILTER | {"name": "n" * 65}), "1 to 64 characters"),
        (several(FILTER, FILTER | {"name": " A"}), 'Two questions are named "a"'),
        (several(FILTER | {"id": 2}, FILTER | {"name": "b", "id": 2}), "have the id 2"),
        (several(FILTER | {"id": -1}), "whole number above 0"),
        (several(FILTER | {"kind": "date"}), 'question "a": "kind" must be one of'),
        (several(FILTER | {"kind": "number"}), 'has no "labels"'),
        (several(FILTER | {"prompt": ["x"]}), "must be text"),
        (several(FILTER | {"help": "\0"}), "NUL"),
        (several({"name": "a", "kind": "number", "min": 2, "max": 1}), "below"),
        (several({"name": "a", "kind": "number", "min": "nan"}), "must be a number"),
        (several({"name": "a", "kind": "number", "scale": "ratio"}), "negative"),
        (several({"name": "a", "kind": "text"}), "takes labels or a number"),
        (several(FILTER | {"retired": True}), "needs a question in use"),
        (several(FILTER | {"ask_if": {"a": "Yes"}}), "not an earlier question"),
        (after_filter("a is Yes"), "names earlier questions and labels"),
        (after_filter({"a": []}), "needs the labels"),
        (after_filter({"a": "Yess"}), 'the closest is "Yes"'),
        (after_filter({"a": "(none)"}), "does not allow"),
        (after_filter({"a": "Yes", "A": "No"}), "twice"),
        (after_filter({"a": "Yes"}, retired=True), "which is retired"),
        ({"labels": [{"name": "A", "code": 1, "value": 2}]}, "not both"),
        ({"labels": [{"name": "A", "code": "x"}]}, "must be a number"),
        ({"kind": "number"}, 'has no "kind"'),
    ],
)
def test_a_bad_codebook_names_its_cause(spec, cause):
    with pytest.raises(InputError, match=cause):
        from_spec(spec)


def test_the_limits_are_reached_and_not_passed():
    questions = [FILTER | {"name": f"q{number}"} for number in range(101)]
    assert len(from_spec(several(*questions[:100])).questions) == 100
    with pytest.raises(InputError, match="at most 100 questions"):
        from_spec(several(*questions))
    large = [one | {"labels": list(range(4001))} for one in questions[:5]]
    with pytest.raises(InputError, match="20,000 labels in all"):
        from_spec(several(*large))


def test_a_condition_on_a_group_takes_in_its_new_labels():
    group = {"name": "Money", "labels": ["Tax", {"name": "Pay", "valence": True}]}
    spec = to_spec(from_spec(after_filter({"a": "money"}, labels=[group, "Sport"])))
    spec["questions"][0]["labels"][0]["labels"].append("Debt")
    codebook = from_spec(spec)
    first, second = codebook.questions
    led_on = [one.name for one in first.labels if codebook.asks(second, {1: (one.id,)})]
    assert led_on == ["Tax", "Pay - Positive", "Pay - Neutral", "Pay - Negative", "Debt"]
    assert codebook.condition_in_words(second) == "a is Money"


@pytest.mark.parametrize(
    ("name", "sent", "back"),
    [
        ("frames", ["morality", "Conflict"], ["Conflict", "Morality"]),
        ("frames", [], []),
        ("tone", 4.0, ["4"]),
        ("tone", "(Cannot tell)", ["(cannot tell)"]),
        ("sources", "2.0", 2),
        ("sources", -0.0, 0),
        ("note", " ? ", "?"),
        ("note", '"1,2', '"1,2'),
    ],
)
def test_a_value_is_stored_and_given_back(name, sent, back):
    question = from_spec(CLIMATE).question(name)
    assert to_json(question, from_key(question, to_key(parse_value(question, sent)))) == back


@pytest.mark.parametrize("sent", ["1_0", "inf", "nan", 1e16, -1, True, [1, 2], {}, "(cannot tell)"])
def test_what_is_no_number(sent):
    with pytest.raises(InputError):
        parse_value(from_spec(CLIMATE).question("sources"), sent)


def codes(*labels, **settings):
    question = from_spec({"labels": list(labels), **settings}).question()
    return [label_codes(question)[label.id,] for label in question.labels]


def test_a_code_is_the_users_else_the_name_else_the_id():
    assert codes({"name": "Yes", "code": 9}, "-2", "Other", "0.5") == [9, -2, 3, 0.5]
    assert codes("New", {"name": "A", "id": 1}, {"name": "B", "id": 2}) == [3, 1, 2]
    assert codes("Lowest", {"name": "Low", "id": 1}, scale="ordinal") == [1, 2]
    assert codes({"name": "Tax", "valence": True}, "Other") == [101, 102, 103, 2]


def test_codes_are_distinct():
    assert codes("Other", "1", "1.0") == [20_001, 1, 10_001]
    headlines = label_codes(builtin("headlines"))
    assert len({*headlines.values()}) == len(headlines) == 81 + 25 + 2
    taken = label_codes(from_spec({"labels": [0, -99]}).question())
    assert (taken[()], taken[CANNOT_TELL]) == (-10_000, -10_099)
    shared = from_spec({"labels": [{"name": name, "code": 1} for name in "AB"]})
    with pytest.raises(InputError, match='"A" and "B" both have the code 1'):
        check_keys_and_codes(shared)
    # A project that has such codes already can go on publishing.
    check_keys_and_codes(shared, shared)


def test_only_a_code_that_was_given_and_is_no_name_stands_for_its_label():
    question = from_spec({"labels": [{"name": "No", "code": 0}, "Yes"]}).question()
    assert (question.find("0").name, question.has("2")) == ("No", False)
    shifted = from_spec({"labels": [{"name": n, "code": n + 1} for n in (1, 2)]}).question()
    assert (shifted.find("2").name, shifted.has("3")) == ("2", False)
