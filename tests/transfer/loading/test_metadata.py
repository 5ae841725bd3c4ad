"""Later loads that add to or correct the metadata of items."""

import pytest

from annotation.errors import ConflictError, InputError
from annotation.models import Project
from tests.annotation.formats.files import csv
from tests.factories import answer, make_member, make_project
from tests.transfer.loading.helpers import everything, load
from transfer.loading import uploads
from transfer.loading.summaries import outcome

pytestmark = pytest.mark.django_db


@pytest.fixture
def project():
    project = make_project(items=0)
    load(project, "item,text,outlet\n1,One,Tims\n2,Two,")
    return project


def metadata(project):
    return list(project.items.order_by("id").values_list("metadata", flat=True))


def test_a_later_load_adds_and_corrects_and_can_be_undone(project):
    before, file = everything(project), "item,outlet,title\n1,Times,\n2,,Second"
    upload = load(project, file)
    assert metadata(project) == [{"outlet": "Times"}, {"title": "Second"}]
    assert outcome(upload.summary) == "Loaded new metadata for 2 items."
    assert load(project, file).load is None
    uploads.remove(upload, by=None)
    assert everything(project) == before


def test_answers_do_not_prevent_undoing_it_but_a_later_correction_does(project):
    first, second = (load(project, f"item,outlet\n1,{name}") for name in ("Times", "Sun"))
    with pytest.raises(ConflictError, match="a later one has changed its metadata"):
        uploads.remove(project.uploads.earliest("id"), by=None)
    answer(make_member(project, "ana"), project.items.get(key="1"), "Power")
    with pytest.raises(ConflictError, match="a later one has changed its metadata"):
        uploads.remove(first, by=None)
    for upload in (second, first):
        uploads.remove(upload, by=None)
    assert metadata(project) == [{"outlet": "Tims"}, None]


def test_a_table_of_answers_corrects_nothing_unasked(project):
    file = "item,coder,label,outlet,page,seconds\n1,a,Power,Times,3,10\n1,b,Power,Times,3,20"
    load(project, file)
    assert metadata(project)[0] == {"outlet": "Tims", "page": "3"}
    load(project, file, replace=True)
    assert metadata(project)[0] == {"outlet": "Times", "page": "3"}


def test_metadata_joins_the_texts_of_the_same_load_and_needs_its_item(project):
    load(project, "item,link\n3,here", "item,text\n3,Three")
    assert metadata(project)[2] == {"link": "here"}
    with pytest.raises(InputError, match='row 3: the item "9" is not in the project'):
        load(project, "item,link\n1,here\n9,there")


def test_annotators_are_shown_what_a_speaker_replies_to(project):
    talk = "Interviewer: Why?\n\nAna: Because.\n\nInterviewer: And then?\n\nAna: Nothing."
    load(project, csv(talk, "talk.txt"), context_speakers=("Interviewer",))
    assert Project.objects.get().shown_metadata == ["in reply to"]
