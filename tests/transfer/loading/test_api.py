import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.jobs.runner import catch_up
from tests.factories import api_client, make_member, make_project
from tests.transfer.loading.helpers import gold
from transfer.loading.models import FilePiece

pytestmark = pytest.mark.django_db
LOADS = "/api/v1/projects/study/loads/"


@pytest.fixture
def project():
    return make_project(items=0)


@pytest.fixture
def api(project):
    return api_client(make_member(project, "ada", "admin"))


def send(api, name, text, **fields):
    files = [SimpleUploadedFile(name, text.encode())]
    reply = api.post(LOADS, {"files": files, **fields}, format="multipart")
    assert reply.status_code == 202, reply.data
    return f"{LOADS}{reply.data['id']}/", reply.data


def work(project):
    catch_up(project.jobs.filter(kind="load"))
    project.refresh_from_db()


def test_rows_are_loaded_at_once_listed_and_undone(project, api):
    rows = [{"item": 1, "text": "One", "label": ["Power", "Wealth"]}, {"item": 2, "text": "Two"}]
    reply = api.post(LOADS, {"rows": rows})
    assert (reply.status_code, reply.data["message"]) == (201, "Loaded 2 items and 1 gold label.")
    project.refresh_from_db()
    assert gold(project) == {"1": "Power|Wealth"}
    assert api.post(LOADS, {"rows": rows}).data["summary"]["items_known"] == 2
    assert len(api.get(LOADS).data["results"]) == 2
    assert api.delete(f"{LOADS}{reply.data['id']}/").status_code == 204
    assert not project.stored_items.exists()


@pytest.mark.parametrize(
    "body",
    [
        {"rows": []},
        {"rows": [{}]},
        {"rows": [{"text": "a\0"}]},
        {"rows": [{"text": "a", "label": "Welth"}]},
        {"rows": [{"text": "a"}], "wide": ["nobody"]},
    ],
)
def test_bad_rows_get_400_naming_the_field(project, api, body):
    reply = api.post(LOADS, body)
    assert reply.status_code == 400
    assert reply.data["fields"]
    assert not project.uploads.exists()


def test_a_file_is_loaded_by_a_worker_and_then_not_kept(project, api):
    url, sent = send(api, "a.csv", "text,x,y\nOne,Power,99", wide=["x", "y"], missing=["99"])
    assert sent["status"] == "loading"
    work(project)
    assert api.get(url).data["message"] == "Loaded 1 item and 1 answer."
    assert not FilePiece.objects.exists()


def test_a_preview_asks_is_corrected_and_starts_once(project, api):
    url, sent = send(api, "a.csv", "headline,body\nOne,Two", preview=True)
    assert (sent["status"], sent["problem"]["choices"]) == ("refused", ["headline", "body"])
    assert api.post(url + "start/").status_code == 400
    assert api.put(url, {"text": "body"}).data["status"] == "ready"
    assert not project.stored_items.exists()
    assert [api.post(url + "start/").status_code for _ in range(2)] == [202, 409]
    work(project)
    assert project.items.get().text == "Two"


def test_sentences_are_joined_in_a_preview(project, api):
    url, _ = send(api, "a.txt", "One. Two. Three.", preview=True)
    document = f"{url}documents/{api.get(url + 'documents/').data['results'][0]['id']}/"
    assert api.get(document).data == {"sentences": ["One.", "Two.", "Three."]}
    api.put(document, {"sentences": ["One. Two.", "Three."]})
    api.post(url + "start/")
    work(project)
    assert [item.text for item in project.items.order_by("position")] == ["One. Two.", "Three."]


def test_an_admins_load_is_out_of_reach_of_curators_and_outsiders(project, api):
    url, _ = send(api, "a.txt", "One.", preview=True)
    curator = api_client(make_member(project, "cy", "curator"))
    outsider = api_client(make_member(make_project("other"), "oz", "admin"))
    assert [curator.get(url).status_code, curator.post(f"{url}start/").status_code] == [404, 404]
    assert curator.get(LOADS).json()["results"] == []
    assert outsider.delete(url).status_code == 404
    assert outsider.delete(url.replace("study", "other")).status_code == 404
