from types import SimpleNamespace

import pytest

from annotation.codebook import spec
from annotation.editor.versions import publish
from annotation.jobs.runner import catch_up
from annotation.models import Answer
from goldstandard.releases.gold_rows import gold_values
from tests.built_once import built_once
from tests.factories import CLIMATE, answer, api_client, make_member, make_project

# Whole answers under the codebook CLIMATE.
YES = {"relevant": ["Yes"], "frames": ["Economy"], "tone": ["1"], "sources": 2}
NO = {"relevant": ["No"], "sources": 2}


@built_once
def _project_and_people(**options):
    project = make_project(**{"blind_share": 0} | options)
    people = {name: make_member(project, name) for name in ("ana", "ben", "cy")}
    people |= {name: make_member(project, name, "curator") for name in ("kim", "lee")}
    project.refresh_from_db()
    return project, list(project.items.order_by("id")), people


def make_team(**options):
    project, items, people = _project_and_people(**options)
    team = SimpleNamespace(project=project, items=items, **people)

    def answered(index, *answers):
        """Ana, Ben and Cy answer in turn. An answer is label names joined by "|"."""
        for member, names in zip(people.values(), answers, strict=False):
            answer(member, team.items[index], *filter(None, names.split("|")))
        return team.items[index]

    team.answered = answered
    return team


def make_climate_team(**options):
    team = make_team(codebook=CLIMATE, **options)

    def coded(index, *answers):
        """Ana, Ben and Cy answer in turn, each by question name."""
        for member, given in zip((team.ana, team.ben, team.cy), answers, strict=False):
            answer(member, team.items[index], **given)
        return team.items[index]

    team.coded = coded
    return team


@pytest.fixture
def team(db):
    return make_team()


def gold_of(item):
    """The state of a one-question item, and its gold as a cell."""
    item = type(item).objects.get(pk=item.pk)
    gold = gold_values(item.project, [item.pk]).get(item.pk)
    return item.state, gold and gold[1].cell


def states_of(item):
    """By question name, the state and the gold as a cell. Open questions are left out."""
    project = type(item).objects.get(pk=item.pk).project
    gold = gold_values(project, [item.pk]).get(item.pk, {})
    return {
        project.codebook.by_id[id].name: (state, gold[id].cell if id in gold else None)
        for id, state in item.golds.values_list("question", "state")
    }


def call(member, method, route, body=None, status=None):
    reply = getattr(api_client(member), method)(
        f"/api/v1/projects/{member.project.slug}/{route}", body
    )
    assert reply.status_code in ((status,) if status else (200, 201)), reply.content
    return reply.json()


def queued(member, query="", **body):
    found = call(member, "post", f"queue/?{query}", {"count": 10} | body)["cases"]
    return [case["item"]["key"] for case in found]


def revise(project, change):
    """Publish the codebook with `change` applied to its labels' specs, which it gets by name."""
    project.refresh_from_db()
    described = spec.to_spec(project.codebook)
    change({label["name"]: label for label in described["labels"]})
    publish(project, spec.from_spec(described), by=None)
    catch_up(project.jobs.filter(kind="gold_check"))


def independent_answers(project):
    answers = Answer.objects.filter(assignment__item__project=project, assignment__kind="work")
    return sorted(answers.exclude(measured=None).values_list("assignment", "question", "measured"))
