"""Reports, models and prevalence, once a label in use has been given a valence."""

import pytest
from django.core.management import call_command

from annotation.codebook import spec
from annotation.formats import Source
from annotation.jobs.runner import catch_up
from classifier.models import ModelOptions
from classifier.prevalence import report_figures
from reliability.project.figures import project_report
from reliability.report.from_file import file_report
from tests.classifier.corpus import answer_blind, topic_project
from tests.factories import make_member, signed_in
from tests.goldstandard.conftest import make_team, revise
from tests.study import exported

pytestmark = [pytest.mark.django_db, pytest.mark.only_on_sqlite]


def test_answers_of_unknown_valence_count_for_categories_and_are_missing_elsewhere():
    labels = ["Taxes", {"name": "Trade", "valence": True}]
    team = make_team(codebook=spec.from_spec({"labels": labels}), items=12)
    up, down = "Trade - Positive", "Trade - Negative"
    pairs = [("Taxes", "Taxes")] * 6 + [("Taxes", up), (up, up), (up, down), (down, down)]
    for index, pair in enumerate(pairs):
        team.answered(index, *pair)
    before = project_report(team.project)
    revise(team.project, lambda by: by["Taxes"].update(valence=True))
    export = Source("answers.csv", exported(team.project, "answers", version="1"))
    for report in (
        project_report(team.project, {"version": 1}),
        file_report(export, codebook=team.project.codebook.question()),
    ):
        levels = report["levels"]
        assert levels["category"]["alpha"] == before["levels"]["category"]["alpha"]
        assert levels["category"]["labels"]["Taxes"]["count"] == 13
        assert report["labels"]["Taxes - Neutral"]["count"] == 0
        assert levels["valence"]["labels"]["Neutral"]["count"] == 0
        # Three items are left, with three answers of each valence and one disagreement.
        for figures in (report, levels["valence"]):
            assert figures["paired_items"] == 3
            assert figures["alpha"]["value"] == pytest.approx(1 - 5 * 2 / 18)
        assert sum(report["disagreement_types"].values()) == 3
    client = signed_in(team.kim)
    for page in ("reliability/", "reliability/?version=1", "items/?type=2", "items/?label=Taxes"):
        assert client.get(f"/projects/study/{page}").status_code == 200, page


def test_models_neither_learn_nor_estimate_a_valence_that_nobody_gave():
    project = topic_project(items=240, gold=90, blind_share=0.4)
    answer_blind(project)
    call_command("train", project.slug)
    revise(project, lambda by: by["Money"].update(valence=True))
    client = signed_in(make_member(project, "kim", "curator"))

    def check_pages():
        for page in ("models/", "models/predictions/", "models/prevalence/", "reliability/"):
            assert client.get(f"/projects/study/{page}").status_code == 200, page

    check_pages()
    catch_up()
    call_command("train", project.slug)
    catch_up()
    check_pages()
    assert not project.jobs.filter(failures__gt=0).exists()
    model = ModelOptions.of(project, project.codebook.question()).active
    learnt = project.items.filter(id__in=model.examples.values("item"))
    assert {int(key) % 3 for key in learnt.values_list("key", flat=True)} == {0, 2}
    shares = report_figures(project, project.codebook.question())
    assert shares["Money - Neutral"]["value"] is None
    assert shares["Sport"]["value"] == pytest.approx(1 / 3, abs=0.1)
