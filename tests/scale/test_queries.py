from collections import Counter

import pytest
from django.db import connection

from annotation.jobs.runner import catch_up
from benchmarks import large_project, reading
from tests.factories import make_project

pytestmark = [pytest.mark.django_db, pytest.mark.only_on_sqlite]

SPARED_BY_AN_EMPTY_LIST = 8
# Some queries are made once for each of a few things.
LEEWAY = 6
READING = ("SELECT", "SAVEPOINT", "RELEASE")


def statements_of(client, url):
    """The reply's status, and how often each statement ran."""
    found = Counter()

    def note(execute, statement, *rest):
        found[statement] += 1
        return execute(statement, *rest)

    with connection.execute_wrapper(note):
        return reading.get(client, url), found


def statements_by_page(items):
    found, jobs = {}, large_project.runnable_jobs()
    for title, client, url in reading.addresses(large_project.build(items, f"size-{items}")):
        status, statements = statements_of(client, url)
        assert status < 500, title
        # A first visit may work something out and store it, or leave that to a job.
        if not all(statement.lstrip("( ").startswith(READING) for statement in statements):
            catch_up(jobs)
            status, statements = statements_of(client, url)
        if status == 200:
            found[title] = statements
    return found


def test_no_page_or_call_runs_a_query_for_each_row():
    few, many = statements_by_page(200), statements_by_page(1_200)
    assert len(few) > 100
    grown = {title: many[title].total() - few[title].total() for title in few}
    assert not [title for title in few if grown[title] > SPARED_BY_AN_EMPTY_LIST]
    # A list that fills its page at both sizes does not grow, but it would repeat itself.
    assert not [title for title in many if max(many[title].values(), default=0) > LEEWAY]


def test_a_pass_over_a_project_reads_its_items_in_their_stored_order():
    project = make_project("scanned", items=["One.", "Two."])
    assert "INDEX in_project" in project.items.filter(text="One.").explain()
