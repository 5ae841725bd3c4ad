import pytest

from annotation.answers.exposure import reveal
from annotation.errors import InputError
from annotation.formats import Source
from annotation.items.additions import NewItem
from annotation.models import Assignment, Revision, User
from annotation.team.invitations import invite
from annotation.team.loaded_names import absorb
from annotation.team.members import change_member, pseudonymise
from annotation.work.hands import next_items
from tests.factories import answer, api_client, make_member, make_project, signed_in
from transfer.loading.loads import load_files

pytestmark = pytest.mark.django_db
API = "/api/v1/projects/study/"


@pytest.fixture
def team():
    items = [NewItem(str(n), f"Sentence {n}.", document=f"doc{n % 2}") for n in range(4)]
    project = make_project(items=items)
    return make_member(project, "boss", "admin"), *(make_member(project, name) for name in "ab")


@pytest.mark.parametrize("change", [{"status": "paused"}, {"status": "removed"}, {"quota": 1}])
def test_stopping_someone_frees_their_holds_and_keeps_their_work(team, change):
    admin, a, _ = team
    item = answer(a, admin.project.items.first(), "Wealth")
    assert len(next_items(a, ahead=2)) == 3
    assert api_client(admin).patch(f"{API}members/{a.pk}/", change).status_code == 200
    assert next_items(a) == []
    item.refresh_from_db()
    assert item.answer_count == 1
    assert sorted(admin.project.items.values_list("vacancies", flat=True)) == [1, 2, 2, 2]
    change_member(a, by=admin, status="active", quota=None)
    assert len(next_items(a, ahead=5)) == 3


def test_the_last_admin_stays(team):
    admin, *_ = team
    invite(name="Not here yet", role="admin", by=admin)
    client, own = api_client(admin), f"{API}members/{admin.pk}/"
    for reply in (
        client.patch(own, {"role": "curator"}),
        client.delete(own),
        client.post(f"{own}pseudonymise/"),
    ):
        assert "needs an admin" in reply.json()["message"]
    assert client.get(own).json()["role"] == "admin"


def test_documents_go_to_those_they_are_kept_for(team):
    admin, a, b = team
    next_items(b, ahead=5)
    kept = admin.project.documents.get(name="doc0")
    sent = {"documents": [kept.pk], "members": [a.pk]}
    assert signed_in(admin).post("/projects/study/team/documents/", sent).status_code == 302
    assert {one["item"]["document"]["name"] for one in next_items(b, ahead=5)} == {"doc1"}
    listed = api_client(admin).get(f"{API}document-assignments/?q=C0").json()["results"]
    assert listed == [{"id": kept.pk, "name": "doc0", "assignees": [a.pk]}]
    change_member(a, by=admin, status="removed")
    assert len(next_items(b, ahead=5)) == 4
    stranger = make_member(make_project("other"), "x")
    refused = api_client(admin).post(
        f"{API}document-assignments/", sent | {"members": [stranger.pk]}
    )
    assert refused.status_code == 400


def test_a_loaded_name_is_given_to_a_member(team):
    admin, a, b = team
    first, second, *_ = admin.project.items.order_by("id")
    name = admin.project.members.create(name="Coder 7")
    a.quota = 1
    a.save(update_fields=["quota"])
    answer(a, second, "Power")
    answer(name, first, "Wealth")
    answer(b, first, "Wealth")
    reveal(a, [first.pk])
    with pytest.raises(InputError, match="both answered 1"):
        absorb(name, into=b, by=admin)
    with pytest.raises(InputError, match="without an account"):
        absorb(b, into=a, by=admin)
    reply = api_client(admin).post(f"{API}members/{name.pk}/map/", {"into": a.pk})
    assert reply.json()["answered"] == Revision.objects.filter(member=a).count() == 2
    assert a.assignments.get(item=first).status == "answered"
    again = f"item,annotator,label\n{first.key},coder 7,Wealth\n"
    load_files(admin.project, [Source("again.csv", again.encode())])
    assert admin.project.members.count() == 3
    assert first.assignments.filter(status="answered").count() == 2
    for item in admin.project.items:
        assert (
            item.vacancies + item.assignments.filter(status__in=["held", "answered"]).count() == 2
        )


def test_pseudonymising_moves_nothing_and_leaves_no_name(team):
    admin, a, _ = team
    project, named = admin.project, make_member(admin.project, "realname")
    for item in project.items.all():
        answer(named, item, "Wealth")
        answer(a, item, "Wealth" if item.pk % 2 else "Power")

    def facts():
        return list(project.items.order_by("id").values()), list(
            Assignment.objects.order_by("id").values()
        )

    project.show_names = True
    project.save(update_fields=["show_names"])
    before = facts()
    pseudonymise(named, by=admin)
    assert facts() == before
    assert not User.objects.filter(username="realname").exists()
    for page in ("team/", "audit/", "items/", f"items/{item.pk}/"):
        text = signed_in(admin).get(f"/projects/study/{page}").text
        assert named.name in text or page == "items/"
        assert "realname" not in text


def test_a_pseudonym_reaches_the_record_of_a_load(team):
    project = team[0].project
    upload = load_files(project, [Source("a.csv", b"item,annotator,label\n1,Realname,Wealth\n")])
    assert "Realname" in str(upload.summary)
    project.reports.create(key="filtered", summary="Realname").pieces.create(data=b"Realname")
    pseudonymise(project.members.get(name="Realname"), by=None)
    assert "Realname" not in str(
        [*project.uploads.values(), *project.members.values(), *project.reports.values()]
    )
