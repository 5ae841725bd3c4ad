"""The codebooks of the fault tests, and what simulated people answer to them."""

from typing import NamedTuple

FORM = {
    "questions": [
        {"name": "relevant", "labels": ["Yes", "No"]},
        {
            "name": "frames",
            "ask_if": {"relevant": ["Yes"]},
            "multiple": True,
            "labels": ["Conflict", "Economy"],
        },
        {"name": "sources", "kind": "number", "min": 0},
        {"name": "claims", "kind": "passages", "labels": ["Claim"]},
        {"name": "note", "kind": "text", "required": False},
    ]
}


class Study(NamedTuple):
    codebook: str | dict
    # The field of a call that takes an answer.
    field: str
    # It takes a source of random numbers, and gives an annotator's answer.
    draw_answer: object
    decision: object


def _fill_in_form(draw):
    answers = {
        "relevant": [draw.choice(["Yes"] * 5 + ["No"])],
        "sources": draw.choice([1] * 5 + [2]),
        "claims": [{"start": 0, "end": draw.choice([4] * 5 + [7]), "label": "Claim"}],
    }
    if answers["relevant"] == ["Yes"]:
        answers["frames"] = draw.choice([["Economy"]] * 5 + [["Conflict", "Economy"]])
    return answers | ({"note": f"Note {draw.random()}"} if draw.random() < 0.3 else {})


ONE_QUESTION = Study(
    "values", "labels", lambda draw: [draw.choice(["Power"] * 3 + ["Wealth"])], ["Nature"]
)
FIVE_QUESTIONS = Study(
    FORM,
    "answers",
    _fill_in_form,
    {"relevant": ["Yes"], "frames": ["Conflict"], "sources": 9, "claims": []},
)


def as_sent(stored):
    """Return an answer without the words that the API adds to each passage."""
    if isinstance(stored, list):
        return stored
    passages = [{key: one[key] for key in ("start", "end", "label")} for one in stored["claims"]]
    return stored | {"claims": passages}
