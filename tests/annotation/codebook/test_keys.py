from itertools import pairwise

import pytest

from annotation.codebook import spec
from annotation.codebook.keys import assign_keys, check_keys, for_form, for_picker
from annotation.errors import InputError


def flat(*labels, **options):
    return spec.from_spec({"labels": list(labels), **options}).question()


def keys_of(codebook):
    return [node["key"] for node in for_picker(codebook)["nodes"]]


@pytest.mark.parametrize("size", [1, 10, 29, 30, 100, 101, 4999])
def test_no_key_is_the_start_of_another_and_chosen_keys_stand(size):
    codebook = flat({"name": "mine", "key": "3"}, *(f"label {n}" for n in range(size)))
    keys = sorted(assign_keys(codebook).values())
    assert (len(keys), keys_of(codebook)[0]) == (size + 1, "3")
    assert not any(later.startswith(key) for key, later in pairwise(keys))


def test_the_points_of_a_scale_are_their_own_keys():
    assert keys_of(flat(*range(4), scale="ordinal")) == list("0123")
    assert keys_of(flat(*range(1, 11), scale="ordinal")) == list("1234567890")


def test_retiring_a_label_moves_no_other_key():
    assert keys_of(flat("a", {"name": "b", "retired": True}, "c")) == ["1", "3"]


def test_a_spare_key_that_a_label_takes_is_no_longer_free():
    assert "z" not in for_picker(flat({"name": "a", "key": "Z"}))["free_keys"]


@pytest.mark.parametrize(
    ("key", "cause"),
    [("p", "both have"), ("x", "none applies"), ("?", "one letter"), ("ab", "one letter")],
)
def test_clashing_and_reserved_keys_are_refused(key, cause):
    with pytest.raises(InputError, match=cause):
        check_keys(flat({"name": "a", "key": "p"}, {"name": "b", "key": key}, multiple=True))


def test_cannot_tell_has_one_key_in_all_questions_and_no_label_or_other_screen_has_it():
    questions = [
        {"name": "topic", "labels": [{"name": "Cats", "key": "c"}, "Dogs"]},
        {"name": "legs", "kind": "number", "cannot_tell": True, "ask_if": {"topic": ["Dogs"]}},
    ]
    form = for_form(spec.from_spec({"questions": questions}))
    assert [one["cannot_tell_key"] for one in form["questions"]] == [None, "n"]
    assert form["free_keys"] == list("zvbm")
    assert form["questions"][1]["ask_if"] == [{"question": "topic", "labels": ["Dogs"]}]
