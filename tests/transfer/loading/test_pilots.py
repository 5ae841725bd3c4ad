"""A pilot's answers leave a project marked as a pilot's, and come back as one."""

import pytest

from annotation.errors import InputError
from annotation.rounds.meetings import begin_meeting
from annotation.rounds.pilots import end_pilot
from reliability.project.figures import project_report
from tests.annotation.rounds.teams import TOPICS, begin, make_team, run_pilot, work
from tests.factories import CLIMATE, make_project
from tests.study import exported
from tests.transfer.archive.test_archives import moved
from tests.transfer.loading.helpers import everything, load
from transfer.loading.rollback import undo

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.only_on_sqlite]


def table(project, what="answers", **options):
    return exported(project, what, **options).decode()


def figures(project, round=1):
    report = project_report(project, {"round": round})
    parts = report.get("questions", {"": report}).values()
    return [(one["alpha"], one["answers"]) for one in parts]


@pytest.mark.parametrize("wide", [False, True])
def test_a_pilot_loads_back_as_a_pilot(wide):
    project, _, ada, ben = make_team(30)
    round = run_pilot(project, ada, ben)
    end_pilot(round, by=None)
    begin_meeting(round, [ada, ben], by=None)
    assert len(table(project).splitlines()) == 1
    assert table(project, "history").count(",answer,pilot,1,") == 24
    file = table(project, round=1, wide=wide)
    assert file.splitlines()[1].endswith(",Pilot 1,1")
    assert load(project, file).summary["answers_known"] == 24
    with pytest.raises(InputError, match="does not have this answer"):
        load(project, file.replace("Sport", "Health"))

    other = make_project("other", codebook=TOPICS, items=30)
    before = everything(other)
    upload = load(other, file)
    assert figures(other) == figures(project)
    assert (project_report(other)["answers"], other.golds.count()) == (0, 0)
    assert table(other, round=1, wide=wide) == file
    undo(upload, by=None)
    assert not other.rounds.exists()
    assert everything(other)[:3] == before[:3]


def test_a_pilot_of_several_questions_travels_in_its_table_and_in_the_archive():
    project, _, ada, ben = make_team(20, codebook=CLIMATE)
    begin(project, items=8, annotators=[ada, ben])
    no = {"relevant": ["No"], "sources": 0, "note": "Weather"}
    yes = {"relevant": ["Yes"], "frames": ["Economy"], "tone": ["2"], "sources": 3}
    work(ada, lambda item: yes if item["id"] % 2 else no, pilot_only=True)
    work(ben, lambda item: yes if item["id"] % 3 else no, at_most=6)
    other = make_project("other", codebook=CLIMATE, items=0)
    load(other, table(project, round=1))
    assert figures(other) == figures(project)

    copy = moved(project)
    assert figures(copy) == figures(project)
    assert copy.has_pilot
    assert sorted(copy.rounds.get().annotators.values_list("name", flat=True)) == ["ada", "ben"]
    assert table(copy, round=1) == table(project, round=1)
