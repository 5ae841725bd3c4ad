"""Every link of a report opens the items that its cell counts. The annotators are simulated."""

import html
import random
import re
from collections import defaultdict
from dataclasses import replace
from datetime import timedelta
from itertools import combinations, permutations
from urllib.parse import urlsplit

import pytest
from django.http import QueryDict
from django.utils import timezone

from annotation.answers.values import store_value
from annotation.codebook.distance import disagreement_types
from annotation.editor.versions import publish
from annotation.items.additions import NewItem
from annotation.items.filters import ItemFilters, narrow
from annotation.models import Answer, Assignment, Gold
from goldstandard.models import Decision, Ruling
from reliability.dashboard.links import linker
from reliability.project.figures import project_report
from reliability.project.filters import ReportFilters
from reliability.report.sections import PAGES, sections
from tests.built_once import built_once
from tests.factories import make_member, make_project, signed_in

pytestmark = [pytest.mark.django_db, pytest.mark.only_on_sqlite]
URL = "/projects/study/reliability/"
NAMES = ["Sales - Positive", "Sales - Negative", "Product - Neutral", "Spam"]
NOW = timezone.now()


@built_once
def tangled_project():
    """Four people, two revisions, a second round, every basis, and gold of every origin."""
    rows = [
        NewItem(str(n), f"Text {n}", document=f"d{n % 2}", metadata={"desk": "ab"[n % 3 > 0]})
        for n in range(150)
    ]
    project = make_project(codebook="headlines", items=rows)
    people = [make_member(project, name) for name in ("ana", "bo", "di", "ed")]
    curator = make_member(project, "cy", "curator")
    publish(project, replace(project.codebook, guidelines="Think twice."), by=None)
    project.refresh_from_db()
    project.rounds.create(number=1, name="Again")
    project.model_influenced, project.principal = True, people[0]
    project.save(update_fields=["model_influenced", "principal"])
    question = project.codebook.question()
    sets = [store_value(project, question, question.answer([name])) for name in NAMES]
    draw, given, answers = random.Random(0), [], []
    for n, item in enumerate(project.items.order_by("id")):
        truth, first = draw.choice(sets), draw.choice([1, 2, 2])
        item.blind, item.round, item.labelled_at = n % 5 > 1, int(n % 6 == 0), NOW
        item.state = draw.choice(["disputed", "agreed", "decided", "imported", "principal"])
        gold = Gold(project=project, item=item, state=item.state)
        gold.value_id = None if item.state == "disputed" else truth
        if item.state == "decided":
            gold.decided_at, author = NOW - timedelta(days=1.5), draw.choice([curator, people[1]])
            decision = Decision.objects.create(
                project=project, item=item, author=author, outcome="gold", version=2
            )
            Ruling.objects.create(decision=decision, value_id=truth)
        item.save()
        gold.save()
        for round in range(item.round + 1):
            for member in draw.sample(people, draw.choice([1, 2, 3, 3])):
                own = truth if draw.random() < 0.7 else draw.choice(sets)
                own = sets[-1] if member.name == "ed" and draw.random() < 0.7 else own
                kind = draw.choice(["work"] * 10 + ["tiebreak", "check"])
                for each in [kind, *["repeat"] * (draw.random() < 0.2)]:
                    assisted = not item.blind and draw.random() < 0.5
                    answers.append(
                        Answer(
                            measured_id=own if draw.random() < 0.95 else None,
                            value_id=own if draw.random() < 0.8 else draw.choice(sets),
                            suggested_id=truth if assisted else None,
                        )
                    )
                    given.append(
                        Assignment(
                            item=item,
                            member=member,
                            round=round,
                            kind=each,
                            status="answered",
                            assisted=assisted,
                            imported=not item.blind and draw.random() < 0.2,
                            version=draw.choice([first, first, 2]),
                            answered_at=NOW - timedelta(days=draw.randrange(4)),
                        )
                    )
    for assignment, one in zip(Assignment.objects.bulk_create(given), answers, strict=True):
        one.assignment, one.version = assignment, assignment.version
    Answer.objects.bulk_create(answers)
    curator.project.refresh_from_db()
    return project, people, curator


def measured(project, report, query):
    """The report's answers as {item: {name: label}}, worked out anew from the rules."""
    people, by_item = query.get("annotator", []), defaultdict(list)
    every = Assignment.objects.filter(round=query.get("round", 0))
    keys = dict(Answer.objects.values_list("assignment", "measured__key"))
    for one in every.select_related("item__document", "member"):
        if one.kind == "work" and keys.get(one.pk) and (not people[1:] or one.member_id in people):
            by_item[one.item].append(one)
    theirs = every.filter(member__in=people, kind__in=["work", "tiebreak"])
    theirs, found = set(theirs.values_list("item", flat=True)), defaultdict(dict)
    for item, answers in by_item.items():
        first = min((one.version for one in answers if not one.imported), default=2)
        last = timezone.localdate(max(one.answered_at for one in answers))
        if (
            (len(people) == 1 and item.pk not in theirs)
            or query.get("document", item.document.name) != item.document.name
            or query.get("meta_value", item.metadata["desk"]) != item.metadata["desk"]
            or last < query.get("answered_from", last)
        ):
            continue
        for one in answers:
            basis = "assisted" if one.assisted else "imported" if one.imported else "unassisted"
            on = {basis, "blind"} if item.blind and basis == "unassisted" else {basis}
            if report["basis"] in on and report["version"] in (None, min(first, one.version)):
                found[item.pk][one.member.name] = project.codebook.question().label(
                    int(keys[one.pk])
                )
    return found


def name_at(level, label):
    return {"category": label.node.name, "factor": label.factor}.get(level, label.name)


def counted_by(project, key, row, column, answers):
    """What a cell counts in each item; None for the tables that hold other answers."""
    first, second = row.cells[:2]
    level = {"categories": "category", "factors": "factor"}.get(key.removeprefix("confused-"))
    types, position = (
        disagreement_types(project.codebook.question()),
        project.codebook.question().position,
    )
    gold = dict(project.golds.values_list("item", "value__key")) if column.title == "Gold" else {}

    def count(item, given):
        labels = list(given.values())
        if key in ("coefficients", "levels"):
            return len(given) > 1
        if key in ("labels", "categories", "factors"):
            return sum(name_at(level, label) == first for label in labels)
        if key == "types":
            pairs = combinations([position[label.id] for label in labels], 2)
            return sum(types[pair] == int(first[0]) for pair in pairs)
        if key.startswith("confused"):
            pairs = permutations([name_at(level, label) for label in labels], 2)
            return list(pairs).count((first, second))
        if key == "merges":
            pairs = permutations([label.node.name for label in labels], 2)
            return list(pairs).count(tuple(first.split(" + ")))
        if key == "annotators":
            return first in given and (column.title in ("Annotator", "Answers") or len(given) > 1)
        if key == "explain":
            return first in given and len({label.node.name == second for label in labels}) == 2
        if key == "pairs":
            return first in given and second in given
        if key != "label-counts":
            return None
        if column.title == "Gold":
            return gold[item] == str(project.codebook.question().find(first).id)
        return sum(given[who].name == first for who in given if column.title in (who, "Label"))

    counts = {item: count(item, given) for item, given in answers.items()}
    return None if None in counts.values() else {item: n for item, n in counts.items() if n}


def test_every_link_opens_the_items_that_its_cell_counts():
    project, people, curator = tangled_project()
    ids, client, checked = [member.pk for member in people], signed_in(curator), set()
    for query in (
        {},
        {"version": 1, "annotator": ids[:3]},
        {"version": "all", "basis": "unassisted", "annotator": ids[3:]},
        {"basis": "imported", "meta_key": "Desk", "meta_value": "b"},
        {"round": 1, "annotator": ids[:2]},
        {"document": "d1", "answered_from": timezone.localdate(NOW - timedelta(days=1))},
    ):
        paths = ("", *(f"{one.key}/" for one in PAGES))
        page = "".join(client.get(URL + path, query).text for path in paths)
        on_page = set(map(html.unescape, re.findall(r'href="(/projects/study/items/\?.*?)"', page)))
        chosen = ReportFilters(query, project).chosen()
        report = project_report(project, chosen)
        link = linker(project, "items:list", report, chosen)
        answers, opened = measured(project, report, query), {}
        assert len(answers) == report["items"] > 0

        def items_at(address, opened=opened):
            if address not in opened:
                filters = ItemFilters(QueryDict(urlsplit(address).query), curator)
                assert filters.is_valid(), (address, filters.errors)
                opened[address] = set(narrow(project.items, filters).values_list("id", flat=True))
            return opened[address]

        for section in sections(report):
            for row in (row for row in section.rows if row.items is not None):
                for column, cell in zip(section.columns, row.cells, strict=True):
                    address = link(row.items | (column.items or {}))
                    found = items_at(address)
                    counts = counted_by(project, section.key, row, column, answers)
                    assert counts is None or found == counts.keys(), address
                    if column.kind == "count":
                        assert cell == (sum(counts.values()) if counts else len(found)), address
                        checked.add(section.key)
                    elif counts:
                        checked.add(section.key)
        for step in (step for step in report["advice"] if step["items"]):
            assert items_at(link(step["items"])), step
        # Nothing else is linked, so the charts' marks lead where the tables' cells do.
        assert on_page <= opened.keys()
        longest = max(on_page, key=len)
        assert client.get(longest).context["found"].met == len(opened[longest])
    assert checked >= {
        *("coefficients", "levels", "types", "labels", "categories", "factors", "merges"),
        *("confused-labels", "confused-categories", "annotators", "explain", "gold"),
        *("curated-gold", "self", "pairs", "label-counts", "bases", "suggestions", "time"),
        *("versions", "rounds", "progress"),
    }


def test_the_advice_on_opposite_valences_opens_all_three_serious_types():
    project, _, curator = tangled_project()

    def found(type):
        return set(narrow(project.items, ItemFilters(QueryDict(f"type={type}"), curator)))

    assert found("serious") == found(1) | found(4) | found(7) != set()
