import csv

import pytest

from annotation.codebook.spec import from_spec, to_spec
from annotation.editor.versions import publish
from annotation.items.additions import NewItem, add_items
from annotation.passages import download, quotations
from annotation.work.hands import next_items
from tests.annotation.passages.study import (
    CLAIM,
    EVIDENCE,
    RELEVANT,
    SOURCE,
    TEXT,
    make_study,
    mark,
    marked,
)
from tests.annotation.searches import searched
from tests.factories import answer, api_client, make_member, make_project, signed_in
from tests.reliability.passages.projects import marked_project

pytestmark = pytest.mark.django_db
API, PAGE = "/api/v1/projects/study/passages/", "/projects/study/passages/"
FILE = "/api/v1/projects/study/passages.csv"


def quotes(member, **query):
    return [one["text"] for one in api_client(member).get(API, query).data["results"]]


def downloaded(member, **query):
    content = b"".join(api_client(member).get(FILE, query).streaming_content)
    return list(csv.DictReader(content.decode("utf-8-sig").splitlines()))


@pytest.mark.also_on_postgresql
def test_pages_counts_and_the_download_hold_the_same_passages():
    project, (ann, _), curator = marked_project(12)
    api = api_client(curator)
    for query in (
        {},
        {"label": "voice", "annotator": ann.pk},
        {"meta_key": "desk", "meta_value": "b"},
    ):
        page = api.get(API, query | {"limit": 3}).data
        count, found = page["count"], page["results"]
        while page["next"]:
            page = api.get(page["next"]).data
            found += page["results"]
        assert (
            0
            < count
            == len(found)
            == page["labels"]["Voice"] + page["labels"]["Claim"] * ("label" not in query)
        )
        assert found == sorted(found, key=lambda one: (one["item"], one["start"]))
        for one in found:
            assert (
                one["before"] + one["text"] + one["after"] == project.items.get(pk=one["item"]).text
            )
        rows = downloaded(curator, **query)
        assert [(row["item"], int(row["start"]), row["desk"]) for row in rows] == [
            (one["key"], one["start"], one["metadata"]["desk"]) for one in found
        ]
    assert {one["metadata"]["desk"] for one in found} == {"b"}
    assert api.get(API).data["count"] < api.get(API, {"annotator": ann.pk}).data["count"]
    assert "'=nothing has changed" in [
        row["passage"] for row in downloaded(curator, annotator=ann.pk)
    ]
    assert signed_in(curator).get(PAGE, {"page": 999}).context["page"].number == 1


@pytest.mark.also_on_postgresql
def test_a_large_project_estimates_its_counts_and_still_lists_every_passage(monkeypatch):
    _, (ann, _), curator = marked_project(12)
    api, own = api_client(curator), {"annotator": ann.pk}
    queries = [{}, own | {"offset": 9}, own | {"q": "minister"}]
    exact = [api.get(API, query).data for query in queries]
    monkeypatch.setattr(quotations, "MAX_COUNTED_ITEMS", 0)
    assert api.get(API).data == exact[0] and not exact[0]["is_estimate"]
    for name, value in {"MAX_COUNTED_ANSWERS": 1, "SAMPLE": 4, "FIRST_STRETCH": 2}.items():
        monkeypatch.setattr(quotations, name, value)
    monkeypatch.setattr("annotation.web.stretches.SEARCH_SECONDS", 0)
    for query, whole in zip(queries, exact, strict=True):
        pages = [api.get(API, query | {"limit": 3}).data]
        while pages[-1]["next"]:
            pages.append(api.get(pages[-1]["next"]).data)
        assert [one for page in pages for one in page["results"]] == whole["results"]
    estimate = api.get(API, own).data
    assert estimate["is_estimate"] and estimate["count"] == pytest.approx(exact[1]["count"], 0.5)
    assert len(downloaded(curator, **own)) == exact[1]["count"]
    browser = signed_in(curator)
    assert f"About {estimate['count']} passages" in browser.get(PAGE, own).text
    searching = browser.get(PAGE, own | {"q": "nowhere"}).text
    assert 'http-equiv="refresh"' in searching and "No such passage" not in searching
    assert "No such passage" in searched(browser, PAGE, own | {"q": "nowhere"})


@pytest.mark.also_on_postgresql
def test_a_label_is_found_after_a_merge_and_never_in_a_note():
    project, ann, bob = make_study(
        EVIDENCE | {"cannot_tell": True}, items=[f"{TEXT} {n}" for n in range(5)]
    )
    curator, items = make_member(project, "cy", "curator"), [*project.items.order_by("id")]
    claim = project.codebook.question("evidence").find("Claim").id
    decoy = SOURCE | {"note": f'"],[1,2,{claim}],[1,2,{claim},'}
    critic = SOURCE | {"label": "Critic"}
    given = [[decoy], [decoy, CLAIM], [critic, SOURCE], [], "(cannot tell)"]
    for item, passages in zip(items, given, strict=True):
        for member in (ann, bob):
            answer(member, item, evidence=passages)

    def browsed(label, **more):
        found = api_client(curator).get("/api/v1/projects/study/items/", {"label": label, **more})
        return [one["key"] for one in found.data["results"]]

    assert quotes(curator, label="Claim") == ["the sea is rising"]
    assert (
        browsed("Claim")
        == browsed("Claim", basis="unassisted")
        == browsed("Claim", label_is="gold")
        == ["2"]
    )
    assert browsed("Claim", label_is="disputed") == []
    assert [browsed(one) for one in ("Voice", "(none)", "(cannot tell)")] == [
        ["1", "2", "3"],
        ["4"],
        ["5"],
    ]
    assert len(quotes(curator, label="Voice")) == 4
    spec = to_spec(project.codebook)
    claims, voices = spec["questions"][0]["labels"]
    voices["labels"][1]["merged_into"] = voices["labels"][0]["id"]
    publish(project, from_spec(spec, project.codebook), by=None)
    assert api_client(curator).get(API).data["labels"] == {"Claim": 1, "Voice": 3, "Source": 3}
    assert len(quotes(curator, label="Critic")) == 3
    voices["labels"][0]["merged_into"] = voices["labels"][1]["merged_into"] = claims["id"]
    publish(project, from_spec(spec, project.codebook), by=None)
    assert browsed("Claim") == ["1", "2", "3"]


def test_a_curator_who_annotates_reads_only_what_they_can_no_longer_be_given(monkeypatch):
    project, ann, bob = make_study(items=[f"{TEXT} {n}" for n in range(2)])
    curator, (done, later) = (
        make_member(project, "cy", "curator"),
        project.items.order_by("id"),
    )
    for member in (ann, bob):
        mark(member, done, SOURCE)
        mark(member, later, CLAIM)
    add_items(project, [NewItem("3", TEXT)])
    waiting = project.items.get(key="3")
    mark(ann, waiting, marked("Nobody", "Source"))
    assert [one["item"]["id"] for one in next_items(curator)] == [waiting.pk]

    def seen():
        return [
            *curator.assignments.filter(exposed=True)
            .order_by("item")
            .values_list("item", flat=True)
        ]

    page = api_client(curator).get(API, {"annotator": ann.pk, "label": "Source"}).data
    assert (page["count"], page["left_out"], page["labels"]["Source"], seen()) == (
        1,
        1,
        1,
        [done.pk],
    )
    assert (
        "1 answered item is left out"
        in signed_in(curator).get(PAGE, {"annotator": ann.pk, "label": "Critic"}).text
    )
    assert len(downloaded(curator, annotator=ann.pk)) == 2 and seen() == [done.pk, later.pk]
    mark(curator, waiting, CLAIM)
    assert (
        quotes(curator, annotator=curator.pk) == ["the sea is rising"] and waiting.pk not in seen()
    )
    monkeypatch.setattr(download, "MAX_ITEMS_RECORDED", 1)
    assert "can count as an export" in signed_in(curator).get(PAGE).text
    downloaded(curator)
    curator.refresh_from_db()
    assert curator.saw_labels_at


def test_a_long_text_is_cut_at_whole_words():
    text = "before " * 100 + "Dr Lee" + " after" * 100
    project, ann, _ = make_study(items=[NewItem("1", text, document="Hearing")])
    curator = make_member(project, "cy", "curator")
    for member in (ann, curator):
        mark(member, project.items.get(), marked("Dr Lee", "Source", text))
    (one,) = api_client(curator).get(API, {"document": "Hearing"}).data["results"]
    assert {*one["before"].split()} == {"…", "before"} and {*one["after"].split()} == {"after", "…"}
    assert len(one["before"]) <= 201


def test_bad_filters_are_named():
    project, _, _ = make_study(EVIDENCE, RELEVANT)
    curator = make_member(project, "cy", "curator")
    for name, value in {
        "label": "Clam",
        "question": "relevant",
        "annotator": 999,
        "document": "x",
        "lable": "Claim",
    }.items():
        reply = api_client(curator).get(API, {name: value})
        assert reply.status_code == 400 and name in reply.data["message"]
        assert signed_in(curator).get(PAGE, {name: value}).status_code == 400
    assert "No such passage" in signed_in(curator).get(PAGE).text and downloaded(curator) == []
    plain = make_member(make_project("plain"), "cy", "curator")
    assert "No passages" in signed_in(plain).get("/projects/plain/passages/").text
    assert "/passages/" not in signed_in(plain).get("/projects/plain/").text
