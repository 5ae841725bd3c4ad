import csv
import io
import json
import pickle
import zipfile

import numpy as np
import pytest
from django.core.management import call_command

from annotation.codebook import Codebook
from annotation.errors import InputError
from classifier.learn import embeddings, model_file, storage
from classifier.learn.trainer import train
from classifier.training.new_version import train_project
from tests.classifier.corpus import topic_project, train_one
from tests.classifier.learn.corpora import SINGLE, corpus
from tests.classifier.learn.test_commands import write
from tests.classifier.news import API, news_project
from tests.factories import api_client, make_member
from tests.study import exported, records


def predicted(capsys, model, texts, *more):
    rows = write(model.with_name("texts.csv"), ["item", "text"], texts)
    capsys.readouterr()
    call_command("predict", "--from", str(model), "--input", rows, *more)
    return list(csv.DictReader(io.StringIO(capsys.readouterr().out)))


@pytest.mark.django_db(transaction=True)
def test_a_file_predicts_what_its_project_does(tmp_path, capsys):
    project, file = topic_project(items=60, gold=40), tmp_path / "study.model"
    with pytest.raises(InputError, match="no model yet"):
        call_command("export", "study", what="model", output=file)
    train_one(project)
    call_command("export", "study", what="model", output=file)
    assert "holds the texts" in capsys.readouterr().err
    own = records(exported(project, "predictions"))
    found = predicted(capsys, file, project.items.order_by("id").values_list("key", "text"))
    assert [(one["item"], one["label"], float(one["confidence"])) for one in found] == [
        (one["item"], one["label"], float(one["confidence"])) for one in own
    ]
    with pytest.raises(InputError, match="--codebook goes only with --train"):
        predicted(capsys, file, [("1", "goal")], "--codebook", "values")

    train_one(project)
    member = make_member(project, "cy", "curator")
    reply = api_client(member).get(f"{API}exports/model/?model=Intercoder v1")
    assert b"".join(reply.streaming_content) == file.read_bytes()
    assert "study-v1.model" in reply["Content-Disposition"]
    member.refresh_from_db()
    assert member.saw_labels_at
    assert member.saw_predictions_to == project.last_item_id


@pytest.mark.django_db(transaction=True)
def test_a_file_holds_every_question_and_its_conditions(tmp_path, capsys):
    project, file = news_project(items=60, gold=45), tmp_path / "news.model"
    train_project(project)
    file.write_bytes(exported(project, "model"))
    texts = [("1", "the goal and the match"), ("2", "the bank and the loan")]
    found = predicted(capsys, file, texts)
    assert [(one["outdoors"], one["topic"]) for one in found] == [("Yes", "Sport"), ("No", "")]
    assert predicted(capsys, file, texts, "--question", "topic")[0]["label"] == "Sport"


@pytest.fixture(scope="module")
def stored():
    return storage.to_bytes(train(SINGLE, *corpus(SINGLE, 30), curve=False).model)


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def changed(data, members=(), compression=zipfile.ZIP_STORED, **header):
    """A stored model with other members, or other entries in its header."""
    with zipfile.ZipFile(io.BytesIO(data)) as file:
        found = {name: file.read(name) for name in file.namelist()}
    whole = json.loads(np.load(io.BytesIO(found["header.npy"])).tobytes()) | header
    found["header.npy"] = npy(np.frombuffer(json.dumps(whole).encode(), np.uint8))
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", compression) as file:
        for name, content in (found | dict(members)).items():
            file.writestr(name, content)
    return buffer.getvalue()


def as_file(folder, data):
    pieces = model_file.write(Codebook("Test", (SINGLE,)), {SINGLE.id: ("Theirs", [data])})
    (path := folder / "theirs.model").write_bytes(b"".join(pieces))
    return path


def test_a_strangers_file_is_refused_before_it_does_harm(stored, tmp_path):
    class Touch:
        def __reduce__(self):
            return (tmp_path / "touched").touch, ()

    np.lib.format.write_array_header_1_0(
        claim := io.BytesIO(), {"descr": "<f4", "fortran_order": False, "shape": (10**12,)}
    )
    assert model_file.read(as_file(tmp_path, changed(stored))).names == {SINGLE.id: "Theirs"}
    for data in [
        pickle.dumps(Touch()),
        stored[: len(stored) // 2],
        changed(stored, {"vectors.npy": npy(np.array([Touch()]))}),
        changed(stored, {"vectors.npy": claim.getvalue()}),
        changed(stored, {"padding.npy": npy(np.zeros(10**6))}, zipfile.ZIP_DEFLATED),
        changed(stored, {"5.slopes.npy": npy(np.ones((10**4, 1, 1)))}),
        changed(stored, {"5.offsets.npy": npy(np.full(4, np.nan))}),
        changed(stored, {"folds.npy": npy(np.full(30, 77))}),
        changed(stored, floors=[0] * 10**4),
        changed(stored, examples=[[1]] * 30),
        changed(stored, answers=[[999]] * 30),
    ]:
        with pytest.raises(InputError, match=r"theirs\.model is damaged"):
            model_file.read(as_file(tmp_path, data))
    assert not (tmp_path / "touched").exists()
    with pytest.raises(InputError, match="later version"):
        model_file.read(as_file(tmp_path, changed(stored, edition=99)))


def test_a_model_that_would_not_fit_in_memory_is_not_built(stored, monkeypatch):
    # Each of these characters is read as eighteen.
    data = changed(stored, examples=[["\ufdfa" * 5_000]] * 30)
    monkeypatch.setattr(storage, "free_memory", lambda: 100 * len(data))
    with pytest.raises(InputError, match="GB of memory"):
        storage.from_bytes(data)


def test_a_file_cannot_choose_what_is_downloaded(monkeypatch):
    monkeypatch.delenv(embeddings.SETTING)
    monkeypatch.setattr(embeddings, "_fetch", lambda name, _: asked.append(name))
    asked = []
    embeddings.load(default="stranger/model")
    assert asked == [embeddings.DEFAULT_MODEL]
