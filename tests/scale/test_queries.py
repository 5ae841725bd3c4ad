import pytest

from annotation.jobs.running import catch_up
from benchmarks import large_project, reading
from benchmarks.timing import stopwatch

pytestmark = pytest.mark.django_db

# A query that is left out when there is nothing to look up is not one for each row.
LEEWAY = 4


def query_counts(items):
    counts = {}
    for title, client, url in reading.addresses(large_project.build(items, f"size-{items}")):
        status = reading.get(client, url)
        assert status < 500, title
        if status == 200:
            catch_up(large_project.runnable_jobs())
            with stopwatch() as cost:
                reading.get(client, url)
            counts[title] = cost.queries
    return counts


def test_no_page_or_call_runs_a_query_for_each_row():
    # Most lists are shorter than a page in the first project, and ten times as long in the second.
    few, many = query_counts(80), query_counts(800)
    assert len(few) > 100
    grown = {title: (few[title], many[title]) for title in few if many[title] > few[title] + LEEWAY}
    assert not grown
