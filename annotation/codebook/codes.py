"""The numbers that stand for labels in SPSS, Stata and other analysis files."""

from functools import lru_cache

from annotation.codebook.plain_data import as_number
from annotation.codebook.question import CANNOT_TELL, Label, LabelIds, Question
from annotation.errors import InputError

NONE_CODE = 0
CANNOT_TELL_CODE = -99
# A code that is taken moves this far from zero, out of the way of the codes that people choose.
_STEP_ASIDE = 10_000


@lru_cache(maxsize=256)
def label_codes(question: Question) -> dict[LabelIds, float]:
    """Return a distinct number for each answer of one label, "none applies" and "cannot tell".

    A label's code is its `value`, else its name if that is a number, else its id, which stays
    when labels are added or moved. On an ordered scale it is its place, since order matters more.
    A valence makes it 100 times that plus 1, 2 or 3: Positive, Neutral or Negative.
    """

    def wish(label: Label) -> tuple[int, int, float]:
        """Return how strong its claim is, how new the label is, and the code that it wants."""
        node = label.node
        place = node.id if question.scale == "nominal" else question.position[label.id] + 1
        offers = enumerate((node.value, as_number(node.name), place))
        rank, code = next((rank, code) for rank, code in offers if code is not None)
        return rank, label.id, code * 100 + label.id % 4 if label.valence else code

    labels = [*question.labels, *question.unknown_labels.values()]
    wishes: list[tuple[LabelIds, float]] = [((id,), c) for _, id, c in sorted(map(wish, labels))]
    answers: dict[float, LabelIds] = {}
    for answer, code in [*wishes, ((), NONE_CODE), (CANNOT_TELL, CANNOT_TELL_CODE)]:
        while code in answers:
            code += _STEP_ASIDE if code > 0 else -_STEP_ASIDE
        answers[code] = answer
    return {answer: int(code) if code % 1 == 0 else code for code, answer in answers.items()}


def check_codes(question: Question) -> None:
    """Refuse a code that two labels were given."""
    owners: dict[float, str] = {}
    for node in question.categories.values():
        if node.value is None or node.merged_into is not None:
            continue
        if (owner := owners.setdefault(node.value, node.name)) != node.name:
            raise InputError(f'"{owner}" and "{node.name}" both have the code {node.value:g}.')
