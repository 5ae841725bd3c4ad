"""What an annotator can read and change beside the loop, and what stays hidden from them."""

import pytest

from annotation.items.additions import NewItem
from annotation.models import Item
from annotation.work.hands import next_items
from tests.annotation.work.gold import decide, suggest
from tests.factories import answer, api_client, make_member, make_project

pytestmark = pytest.mark.django_db
API = "/api/v1/projects/study/"


def test_nothing_that_an_annotator_can_read_holds_others_answers_or_gold(client):
    project = make_project(items=[NewItem(str(n), f"S{n}.", document="d") for n in range(3)])
    ann, bob = make_member(project, "ann"), make_member(project, "bob")
    first, second, _ = project.items.order_by("position")
    answer(bob, first, "Power")
    decide(project, [second], "Nature")
    suggest(project, "Wealth")
    api, sentences = api_client(ann), f"{API}documents/{first.document_id}/sentences/"
    assert api.get(sentences).status_code == 404

    replies = [api.post(f"{API}next/", {"ahead": 5})]
    replies += [api.get(url) for url in (sentences, f"{API}my-answers/", f"{API}my-progress/")]
    assert [reply.status_code for reply in replies] == [200] * 4
    client.force_login(ann.user)
    screen = client.get("/projects/study/annotate/").context["screen"] | {"codebook": None}
    sent = f"{[reply.content for reply in replies]} {screen}"
    assert not any(word in sent for word in ("Power", "Nature", "Wealth", "blind"))
    assert api.post(f"{API}suggestion-examples/", {"item": first.pk}).status_code == 400
    theirs = bob.assignments.get(item=first)
    assert client.get(f"/projects/study/my-answers/{theirs.pk}/").status_code == 404


def test_another_projects_document_and_absurd_ids_are_not_found(client):
    other = make_project("other", items=[NewItem("1", "Secret.", document="d")])
    curator = make_member(make_project(), "cur", "curator")
    for id in (other.documents.get().pk, 10**30):
        assert api_client(curator).get(f"{API}documents/{id}/sentences/").status_code == 404
    client.force_login(curator.user)
    assert client.get(f"/projects/study/my-answers/{10**30}/").status_code == 404
    assert client.get(f"/projects/study/my-answers/?page={10**30}").status_code == 200


def test_examples_are_only_gold_that_gives_nothing_away_and_count_as_seen():
    texts = ["Fine.", "Awaits blind answers.", "Has a twin.", "has a TWIN.", "No gold.", "Asked."]
    project = make_project(items=texts, blind_share=0)
    fine, blind, twinned, _, no_gold, asked = project.items.order_by("id")
    Item.objects.filter(id=blind.pk).update(blind=True)
    ids = decide(project, [blind, twinned, fine], "Wealth")
    suggest(project, "Power", examples=[*ids, no_gold.pk])
    ann = make_member(project, "ann")
    answer(ann, blind, "Power")
    next_items(ann, ahead=5)

    reply = api_client(ann).post(f"{API}suggestion-examples/", {"item": asked.pk})
    assert reply.data["examples"] == [{"text": "Fine.", "target": "", "labels": ["Wealth"]}]
    assert [one.item for one in ann.assignments.filter(exposed=True)] == [fine]


def test_an_item_is_flagged_for_as_long_as_anyones_flag_stands():
    project = make_project(items=1)
    item = project.items.get()
    ann, bob = (api_client(make_member(project, name)) for name in ("ann", "bob"))
    assert ann.post(f"{API}my-flags/", {"item": item.pk}).status_code == 400
    for api in (ann, bob):
        api.post(f"{API}next/")
        api.post(f"{API}my-flags/", {"item": item.pk, "comment": "Cut off"})
    assert ann.post(f"{API}next/").data["flag"] == "Cut off"
    for api, flagged in ((ann, True), (bob, False)):
        api.post(f"{API}my-flags/", {"item": item.pk, "flagged": False})
        assert project.items.get().flagged == flagged


def test_own_answers_are_paged_and_filtered_without_a_query_per_row(
    client, django_assert_max_num_queries
):
    project = make_project(items=60)
    ann = make_member(project, "ann")
    api = api_client(ann)
    *answered, skipped = project.items
    for item in answered:
        answer(ann, item, "Power")
    api.post(f"{API}skips/", {"item": skipped.pk})
    client.force_login(ann.user)
    # Three of them are the search's: a stretch of ids, those that match, and their rows.
    with django_assert_max_num_queries(11):
        first = client.get("/projects/study/my-answers/").context
    rest = client.get("/projects/study/my-answers/", {"before": first["page"].next_before}).context
    assert (len(first["answers"]), len(rest["answers"]), rest["page"].next_before) == (50, 10, 0)
    past_the_end = client.get("/projects/study/my-answers/", {"before": rest["page"].rows[-1].pk})
    assert past_the_end.context["answers"] == []
    assert "No more answers" in past_the_end.text and "Back to the" in past_the_end.text
    (found,) = api.get(f"{API}my-answers/?show=skipped").data["results"]
    assert (found["item"]["id"], found["labels"]) == (skipped.pk, None)
    assert len(api.get(f"{API}my-answers/?search=NUMBER 7.").data["results"]) == 1
    api.post(f"{API}my-flags/", {"item": skipped.pk, "comment": "Сарказм?"})
    assert len(api.get(f"{API}my-answers/", {"search": "сарказм"}).data["results"]) == 1


def test_a_removed_members_answers_stay_and_their_page_is_told_no():
    project = make_project(items=2)
    ann = make_member(project, "ann")
    first, second = project.items
    answer(ann, first, "Power")
    project.members.update(status="removed")
    reply = api_client(ann).post(f"{API}answers/", {"item": second.pk, "labels": []})
    assert (reply.status_code, project.items.get(id=first.pk).answer_count) == (404, 1)
