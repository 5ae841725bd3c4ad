import numpy as np
import pytest

from annotation.codebook import question_spec
from classifier.evaluation.against_people import FINEST, against_annotators
from classifier.evaluation.independent import Independent


@pytest.mark.parametrize("lone", [1, 3, 5])
def test_someone_who_shares_no_item_is_compared_with_the_model_alone(lone):
    question = question_spec.from_names({"Rain", "Sun"}, multiple=False, scale="nominal")
    meanings = {id: (label.id,) for id, label in enumerate(question.labels, 1)}
    item, member, value = np.array([[1, 1, 2, 2, 3], [2, 4, 2, 4, lone], [1, 1, 2, 2, 1]])
    answers = Independent(item, member, value, -item, np.ones(5), item)

    found = against_annotators(question, meanings, answers, predicted=value)

    assert found[lone]["levels"][FINEST]["model"]["percent"]["value"] == 1
    assert found[lone]["levels"][FINEST]["others"] is None
    assert found[2]["levels"][FINEST]["others"]["percent"]["value"] == 1
