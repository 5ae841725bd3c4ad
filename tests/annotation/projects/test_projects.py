import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.db.purge import purge
from annotation.items.additions import NewItem
from annotation.jobs.runner import catch_up
from annotation.models import Job, Project, User
from annotation.projects.project_settings import change_settings
from annotation.work.hands import next_items
from tests.factories import CLIMATE, answer, api_client, make_member, make_project, signed_in

pytestmark = pytest.mark.django_db
API = "/api/v1/projects/"


@pytest.fixture
def owner():
    member = make_member(make_project("first"), "owner", "admin")
    User.objects.filter(pk=member.user_id).update(is_superuser=True)
    return member


def test_only_an_installation_admin_creates_or_joins_projects(owner):
    admin = make_member(make_project("study"), "boss", "admin")
    sent = {"name": "First", "codebook": {"labels": ["Spam", "Ham"]}}
    assert api_client(admin).post(API, sent).status_code == 403
    assert signed_in(admin).get("/new-project/").status_code == 403
    assert api_client(admin).post(f"{API}first/join/").status_code == 403
    assert [one["slug"] for one in api_client(admin).get(API).json()["results"]] == ["study"]

    client = api_client(owner)
    assert client.post(API, sent).json()["slug"] == "first-2"
    assert client.post(API, sent | {"codebook": "/etc/hostname"}).status_code == 400
    assert [one["role"] for one in client.get(API).json()["results"]] == ["admin", None, "admin"]
    assert client.post(f"{API}study/join/").status_code == 200
    last = api_client(admin).get(f"{API}study/audit/").json()["results"][-1]
    assert (last["actor"], "installation admin" in last["detail"]) == ("owner", True)


def test_a_new_project_with_several_questions(owner):
    def create(questions):
        sent = {"name": "News", "source": "questions", "per_item": 2, "blind_share": 20}
        return signed_in(owner).post("/new-project/", sent | {"questions": questions})

    assert "Type the questions" in create(" ").text
    assert "needs two labels" in create("sources: numbr").text
    assert "Two questions are named" in create("a\nA").text
    typed = "relevant\r\n\r\ntopic: Work; Law, order\r\nsources: Number\r\nnote: text"
    assert create(typed).url == "/projects/news/codebook/edit/"
    questions = Project.objects.get(slug="news").codebook.questions
    assert [[label.name for label in one.labels] or one.kind for one in questions] == [
        *(["Yes", "No"], ["Work", "Law, order"], "number", "text")
    ]
    made = api_client(owner).post(API, {"name": "Climate", "codebook": CLIMATE}).json()
    stored = api_client(owner).get(f"{API}{made['slug']}/codebook/").json()["codebook"]
    assert stored["questions"][2]["ask_if"] == {"relevant": ["Yes"]}


def test_a_new_project_from_a_file_and_a_bad_one(owner):
    def create(content):
        file = SimpleUploadedFile("book.csv", content)
        sent = {"name": "数据", "source": "file", "file": file, "per_item": 3, "blind_share": 10}
        return signed_in(owner).post("/new-project/", sent)

    assert "Two labels are named" in create(b"label\nA\na").text
    assert create(b"label\nNo\n010").url == "/projects/project/"
    project = Project.objects.get(name="数据")
    assert [label.name for label in project.codebook.question().labels] == ["No", "010"]
    assert (project.per_item, project.blind_share) == (3, 0.1)


def test_changing_answers_per_item_and_the_principal_in_mid_project():
    project = make_project(items=1, per_item=1, blind_share=0)
    a, b = make_member(project, "a"), make_member(project, "b")
    item = answer(a, project.items.get(), "Wealth")

    def after(**values):
        change_settings(project, by=None, **values)
        item.refresh_from_db()
        return item.state, item.vacancies

    assert after(per_item=3) == ("open", 2)
    answer(b, item, "Power")
    assert after(per_item=2) == ("disputed", 0)
    assert after(principal=b) == ("principal", 0)
    assert after(principal=None) == ("disputed", 0)


def test_a_new_blind_share_spares_what_was_served():
    project = make_project(items=20)
    admin = make_member(project, "boss", "admin")
    served = next_items(admin)[0]["item"]["id"]
    client = api_client(admin)
    assert client.patch(f"{API}study/", {"blind_share": 0, "blind_coders": 3}).status_code == 200
    assert [(item.pk, item.vacancies) for item in project.items.filter(blind=True)] == [(served, 2)]
    for bad in ({"blind_coders": 1}, {"principal": 999}, {"per_item": 0}):
        assert client.patch(f"{API}study/", bad).json()["fields"].keys() == bad.keys()


def test_second_answers_are_offered_once_there_is_a_second_annotator():
    project = make_project(items=1, blind_share=0)
    admin = make_member(project, "boss", "admin")
    answer(admin, project.items.get(), "Wealth")
    client = signed_in(admin)
    assert "Ask for second answers" not in client.get("/projects/study/").text
    second = make_member(project, "b")
    assert "Ask for second answers" in client.get("/projects/study/").text
    assert next_items(second) == []
    client.post("/projects/study/second-answers/")
    assert len(next_items(second)) == 1


@pytest.mark.django_db(transaction=True)
def test_deleting_takes_the_name_and_leaves_only_the_other_project(monkeypatch):
    def busy(slug):
        project = make_project(
            slug, items=[NewItem(str(n), f"T{n}", document="d") for n in range(5)]
        )
        admin = make_member(project, "boss", "admin")
        project.documents.get().assignees.add(admin)
        change_settings(project, by=admin, principal=admin)
        for item in project.items.all():
            answer(admin, item, "Wealth")
        catch_up()
        return admin

    def rows():
        ours = [model for model in apps.get_models() if model is not Job]
        return {model: model._base_manager.count() for model in ours}

    monkeypatch.setattr(purge, "__defaults__", (2,))  # Rows in a batch.
    client = api_client(busy("kept"))
    before = rows()
    busy("study")
    assert client.delete(f"{API}study/?name=kept").status_code == 400
    assert client.delete(f"{API}study/?name=study").status_code == 204
    assert client.get(f"{API}study/").status_code == 404
    catch_up()
    assert rows() == before
