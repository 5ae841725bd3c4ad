from types import SimpleNamespace

import pytest

from tests.factories import answer, make_member, make_project


def make_team(**options):
    project = make_project(**{"blind_share": 0} | options)
    people = {name: make_member(project, name) for name in ("ana", "ben", "cy")}
    people |= {name: make_member(project, name, "curator") for name in ("kim", "lee")}
    project.refresh_from_db()
    team = SimpleNamespace(project=project, items=list(project.items.order_by("id")), **people)

    def answered(index, *answers):
        """Ana, Ben and Cy answer in turn. An answer is label names joined by "|"."""
        for member, names in zip(people.values(), answers, strict=False):
            answer(member, team.items[index], *filter(None, names.split("|")))
        return team.items[index]

    team.answered = answered
    return team


@pytest.fixture
def team(db):
    return make_team()


def gold_of(item):
    item = type(item).objects.get(pk=item.pk)
    if item.gold is None:
        return item.state, None
    return item.state, item.project.codebook.format(
        map(int, filter(None, item.gold.key.split(",")))
    )
