"""What the page says is left to do once one of several questions has accepted labels."""

import pytest

from classifier.raters.outside import store_predictions
from tests.classifier.acceptance.study import accept, answer_sample
from tests.classifier.acceptance.test_model_labels import NEWS, truth
from tests.factories import make_member, make_project, signed_in


@pytest.mark.django_db
def test_it_counts_the_items_that_wait_for_a_later_question_and_leads_to_that():
    project = make_project(codebook=NEWS, items=100, blind_share=0.6, per_item=1)
    answer_sample(project, truth)
    relevant, tone = project.codebook.questions
    items = list(project.items.all())
    said = [(one.pk, relevant.answer([truth(one)["relevant"]]), 0.9) for one in items]
    filters = store_predictions(project, relevant, "LLM", said)
    tones = store_predictions(project, tone, "LLM", [(items[0].pk, tone.answer(["Good"]), 0.9)])
    accept(filters, 0.5)
    pages = signed_in(make_member(project, "cleo", "curator"))
    page = pages.get("/projects/study/models/accept/", {"model": filters.pk}).text
    waiting = sum(not one.blind and "tone" in truth(one) for one in items)
    assert f">{waiting} items are still with people" in page
    assert f'href="?model={tones.pk}&amp;question=tone">Go on to' in page
