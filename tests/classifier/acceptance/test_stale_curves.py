"""A curve that a worker drew, after the project has changed."""

import pytest

from annotation.jobs.runner import catch_up
from annotation.models import Job
from annotation.team.members import change_member
from tests.classifier.acceptance.study import checked_project, load_model
from tests.factories import api_client, make_member
from tests.job_limits import lower_request_limit

pytestmark = pytest.mark.django_db
API = "/api/v1/projects/study/acceptance/"


def take_confidences_away(project):
    load_model(project, confident=False)


def set_everyone_aside(project):
    for member in project.members.filter(role="annotator"):
        change_member(member, by=None, set_aside=True)


@pytest.mark.parametrize("change", [take_confidences_away, set_everyone_aside])
def test_nothing_is_accepted_under_a_bound_that_no_longer_holds(change, monkeypatch):
    project, model = checked_project()
    curator = api_client(make_member(project, "kim", "curator"))
    lower_request_limit(monkeypatch, "curve")
    curator.get(f"{API}curve/")
    catch_up(Job.objects.filter(kind="curve"))
    assert curator.get(f"{API}curve/").data["cuts"][0]["bound"] < 0.1

    change(project)
    assert curator.post(API, {"model": model.pk, "max_error": 0.1}).status_code == 400
    assert curator.get(f"{API}curve/").data["updating"]
