import io
import json

import pandas
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

import intercoder
from annotation.errors import InputError
from annotation.formats import Source
from reliability.report.from_file import file_report
from tests.factories import api_client, make_member, make_project, signed_in
from tests.needs import shared
from tests.reliability.passages.test_figures import compared, drawn_texts, report_of
from tests.reliability.passages.test_projects import FIGURES

TEXTS = drawn_texts(1, overlap=True)


def as_files(more=""):
    texts = [f"t{n},{chr(0x1F600 + n) * length}" for n, (length, _) in enumerate(TEXTS)]
    rows = [
        f"t{n},{name},{start},{end},{label}"
        for n, (_, readers) in enumerate(TEXTS)
        for name, own in readers.items()
        for start, end, label in own or [("", "", "")]
    ]
    return [
        Source("texts.csv", "\n".join(["item,text", *texts]).encode()),
        Source("passages.csv", "\n".join(["item,annotator,start,end,label", *rows, more]).encode()),
    ]


def overall(report):
    return {key: report[key] for key in FIGURES if key not in ("pairs", "labels")}


@pytest.mark.parametrize("name", ["novel-people", "d2t-errors"])
def test_the_command_gives_the_figures_of_real_corpora(name):
    folder, printed = shared("data", name), io.StringIO()
    files = [str(folder / one) for one in ("texts.csv", "passages.csv")]
    call_command("agreement", *files, json=True, stdout=printed, stderr=io.StringIO())
    report, expected = (
        json.loads(printed.getvalue()),
        json.loads((folder / "expected.json").read_text()),
    )
    assert report["pooled"] == (name == "d2t-errors")
    for key, figure, wanted in compared(report, expected["all"]):
        assert figure["value"] == pytest.approx(wanted["value"], abs=1e-6), key
        assert "[Other]" in key or figure["high"] == pytest.approx(wanted["high"], abs=1e-6), key


@pytest.mark.django_db
def test_the_page_the_call_and_a_notebook_agree(request):
    member, expected = make_member(make_project(), "ann"), report_of(TEXTS)

    def upload():
        return {"file": [SimpleUploadedFile(one.name, one.data) for one in as_files()]}

    reply = api_client(member).post("/api/v1/agreement/", upload(), format="multipart")
    assert overall(reply.json()) == overall(expected)
    # That report came from a reader's own process. The page need not start another.
    request.getfixturevalue("files_read_in_process")
    page = signed_in(member).post("/agreement/", upload()).text
    assert expected["verdict"]["text"].partition(": ")[2] in page and "Overlapping F1" in page
    texts, passages = (pandas.read_csv(io.BytesIO(one.data)) for one in as_files())
    for frames in (passages.merge(texts), [texts, passages]):
        report = intercoder.agreement(frames)
        assert overall(report) == overall(expected) and "pooled uα" in repr(report)
    assert {*report.table("labels")["Label"]} == {"A", "B", "C"}


def test_offsets_count_the_spaces_before_a_frames_text():
    columns = {"item": 1, "text": "  Dr Lee", "annotator": ["a", "b"], "start": [2, 5], "end": 8}
    report = intercoder.agreement(pandas.DataFrame(columns | {"label": "Name"}))
    expected = report_of([(8, {"a": [(2, 8, "Name")], "b": [(5, 8, "Name")]})], ["Name"])
    assert report["alpha"] == expected["alpha"] and not report["notices"]


def test_cannot_tell_is_counted_and_a_scale_is_refused():
    report = file_report(as_files("t0,zed,,,(cannot tell)"))
    assert report["cannot_tell"] == 1 and overall(report) == overall(report_of(TEXTS))
    with pytest.raises(InputError, match="no ordinal scale"):
        file_report(as_files(), scale="ordinal")
