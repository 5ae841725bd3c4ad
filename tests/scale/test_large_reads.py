"""What pages do in a large project, done to a small one, comes to the same result."""

import pytest

from annotation.crowd import places
from annotation.guide import backlog
from annotation.jobs.runner import catch_up
from annotation.models import Job
from annotation.rounds import draws, pilots, recoding
from annotation.web import stretches
from benchmarks import large_project
from classifier.llm import provenance
from tests.classifier.acceptance.study import checked_project
from tests.factories import make_member, signed_in
from tests.job_limits import lower_request_limit

pytestmark = pytest.mark.django_db


def follow(client, url, link="next"):
    """Return the results of each page from this one on, and the last reply."""
    pages = []
    while url:
        reply = client.get(url).json()
        pages.append(reply["results"])
        url = reply[link]
    return pages, reply


def check_searches(project, monkeypatch):
    api = f"/api/v1/projects/{project.slug}"
    admin, second = (signed_in(project.members.get(name=name)) for name in ("admin", "second"))
    lists = [
        (second, f"{api}/feedback/?limit=2"),
        (second, f"{api}/my-answers/?search=a*&limit=2"),
        (second, f"{api}/my-answers/?search=b*&limit=7"),
        (admin, f"{api}/disputes/?meta_key=desk&limit=2"),
        (admin, f"{api}/gold/?date_from=2021-01-01&limit=4"),
    ]
    whole = [client.get(f"{url}00").json()["results"] for client, url in lists]
    assert [bool(rows) for rows in whole] == [True, False, True, True, True]
    monkeypatch.setattr(stretches, "SEARCH_SECONDS", 0)
    monkeypatch.setattr(stretches, "FIRST_STRETCH", 7)
    for (client, url), expected in zip(lists, whole, strict=True):
        pages, last = follow(client, url)
        assert [row for page in pages for row in page] == expected
        if "search=b" in url:
            earlier = follow(client, last["previous"], "previous")[0]
            assert [row for page in [*earlier[::-1], pages[-1]] for row in page] == expected

    url = f"/projects/{project.slug}/my-answers/?search=nowhere"
    first = second.get(url)
    assert "Still searching" in first.text
    assert f"before={first.context['page'].next_before}" in first.text.partition("</head>")[0]
    assert "No more answers match" in second.get(f"{url}&before=1").text


def check_language_model(project, monkeypatch):
    api, prompt = f"/api/v1/projects/{project.slug}/llm", project.prompts.get(name="small")
    admin = signed_in(project.members.get(name="admin"))
    urls = [f"{api}/", f"{api}/prompts/{prompt.pk}/estimate/?part=all&limit=50"]
    at_once = [admin.get(url).json() for url in urls]
    assert at_once[0]["scored_on_sealed"] == ["large v1"]
    lower_request_limit(monkeypatch, "llm_parts", "llm_estimate")
    assert admin.get(urls[0]).json()["validation"] is None
    assert admin.get(urls[1]).status_code == 202
    page = f"/projects/{project.slug}/llm/prompts/{prompt.pk}/run/?part=all&limit=50&repeats=1"
    page += f"&url={at_once[0]['addresses'][0]['url']}"
    assert "Counting the calls" in admin.get(page).text
    catch_up(Job.objects.filter(kind__startswith="llm_"))
    assert [admin.get(url).json() for url in urls] == at_once
    assert admin.get(page).context["estimate"].items == 50
    made = provenance.provenance_of(project.predictors.get(name="large"))
    assert (made.asked, made.reported_models, made.versions_on_sealed) == (200, ["large"], 1)


def check_samples(project, monkeypatch):
    again = recoding.Recoding(project.codebook.question(), [])
    crowd = project.crowds.get()
    exact, lacking = again.count_items(project), places.count_places(crowd)["answers_lacking"]
    for module in (recoding, places):
        monkeypatch.setattr(module, "MAX_COUNTED_ITEMS", 0)
    monkeypatch.setattr(recoding, "_ENOUGH_FOUND", 1)
    assert again.count_items(project) == exact._replace(is_estimate=True)
    monkeypatch.setattr(backlog, "MAX_READ", 50)
    shown = places.count_places(crowd)
    assert shown["is_estimate"]
    assert shown["answers_lacking"] == pytest.approx(lacking, rel=0.2)

    monkeypatch.setattr(draws, "_SPARE_IDS", 60)
    ahead = project.members.get(name="ahead")
    drawn = {item.id for item in pilots.plan_pilot(project, items=10, annotators=[ahead]).drawn}
    unused = project.items.filter(blind=False, draws=None).exclude(assignments__status="answered")
    assert unused.filter(id__in=drawn).count() == 10


@pytest.mark.also_on_postgresql
def test_stretches_workers_and_samples_give_what_one_pass_gives(monkeypatch):
    project = large_project.build(200, "large")
    for check in (check_searches, check_language_model, check_samples):
        check(project, monkeypatch)


def test_a_worker_draws_the_curve_of_a_large_project(monkeypatch):
    project, model = checked_project()
    curator = signed_in(make_member(project, "kim", "curator"))
    api = f"/api/v1/projects/{project.slug}/acceptance/"
    page = f"/projects/{project.slug}/models/accept/"
    at_once = curator.get(f"{api}curve/").json()
    lower_request_limit(monkeypatch, "curve")
    assert curator.get(f"{api}curve/").status_code == 202
    assert "Drawing the curve" in curator.get(page).text
    catch_up(Job.objects.filter(kind="curve"))
    assert curator.get(f"{api}curve/").json() == at_once
    assert "Thresholds" in curator.get(page).text
    reply = curator.post(api, {"model": model.pk, "max_error": 0.1}, "application/json")
    assert reply.json()["model_labelled"] == at_once["cuts"][0]["accepted"]
