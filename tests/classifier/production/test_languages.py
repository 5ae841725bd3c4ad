import json

import numpy as np
import pytest
from safetensors.numpy import save
from scipy import special

from annotation.errors import InputError
from annotation.projects.project_settings import change_settings
from classifier.learn import Example, embeddings
from classifier.production.language import embedding_of
from classifier.training import weights
from tests.classifier.corpus import topic_project, train_one
from tests.classifier.learn.test_network import tiny_model
from tests.classifier.news import API
from tests.factories import api_client, make_member, make_project

WIDTH, HEADS, WORDS = 32, 4, 19
SENTENCES = {
    "Die Regierung will die Steuern für kleine Unternehmen im nächsten Jahr senken.": False,
    "Правительство хочет снизить налоги для малого бизнеса в следующем году.": False,
    "The government wants to lower taxes for small firms next year.": True,
}


@pytest.mark.django_db
@pytest.mark.parametrize(("sentence", "is_english"), SENTENCES.items())
def test_the_texts_tell_the_language_unless_it_is_named(sentence, is_english):
    project = make_project(items=[f"{sentence} {n}" for n in range(50)])
    assert (embedding_of(project) == embeddings.DEFAULT_MODEL) == is_english
    client = api_client(make_member(project, "ada", "admin"))
    reply = client.patch(API, {"language": "pt-BR" if is_english else "EN"}, format="json")
    assert reply.json()["language"] in ("pt", "en")
    project.refresh_from_db()
    assert (embedding_of(project) == embeddings.DEFAULT_MODEL) != is_english
    with pytest.raises(InputError, match="a code such as"):
        change_settings(project, by=None, language="German")


def tiny_bert():
    draw, shapes = np.random.default_rng(0), {}
    for name, rows in (("word", WORDS), ("position", 256), ("token_type", 2)):
        shapes[f"embeddings.{name}_embeddings.weight"] = rows, WIDTH
    parts = ["attention.self." + name for name in ("query", "key", "value")]
    parts += ["attention.output.dense", "intermediate.dense", "output.dense"]
    parts += ["attention.output.LayerNorm", "output.LayerNorm"]
    for name in ["embeddings.LayerNorm", *(f"encoder.layer.{n}.{p}" for n in "012" for p in parts)]:
        shapes[f"{name}.weight"] = (WIDTH,) if "Norm" in name else (WIDTH, WIDTH)
        shapes[f"{name}.bias"] = (WIDTH,)
    return {
        name: draw.normal("Norm.weight" in name, 0.2, shape).astype("f4")
        for name, shape in shapes.items()
    }


def reference(tensors, ids):
    """The mean of the last layer, by BERT's formulas in full precision."""

    def linear(x, name):
        return x @ tensors[f"{name}.weight"].T + tensors[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * tensors[f"{name}.weight"] + tensors[f"{name}.bias"]

    word, place, kind = (
        tensors[f"embeddings.{name}_embeddings.weight"]
        for name in ("word", "position", "token_type")
    )
    x = norm(word[ids] + place[: len(ids)] + kind[0], "embeddings.LayerNorm")
    for layer in (f"encoder.layer.{n}" for n in range(3)):
        q, k, v = (
            linear(x, f"{layer}.attention.self.{name}").reshape(len(x), HEADS, -1)
            for name in ("query", "key", "value")
        )
        attention = special.softmax(np.einsum("ahd,bhd->hab", q, k) / q.shape[2] ** 0.5, axis=2)
        mixed = np.einsum("hab,bhd->ahd", attention, v).reshape(x.shape)
        mixed = linear(mixed, f"{layer}.attention.output.dense")
        x = norm(x + mixed, f"{layer}.attention.output.LayerNorm")
        inner = linear(x, f"{layer}.intermediate.dense")
        inner = linear(inner * special.ndtr(inner), f"{layer}.output.dense")
        x = norm(x + inner, f"{layer}.output.LayerNorm")
    return embeddings.unit(x.mean(axis=0))


@pytest.fixture
def downloads(monkeypatch, settings, tmp_path):
    """Gives both of our models' names tiny files, and lists what was fetched."""
    import huggingface_hub as hub

    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    config |= {"hidden_size": WIDTH, "num_attention_heads": HEADS, "num_hidden_layers": 3}
    files = tiny_model() | {
        "config.json": json.dumps(config).encode(),
        "model.safetensors": save(tiny_bert()),
    }

    def download(name, file, cache_dir, token):
        asked.append(name)
        (path := cache_dir / "files" / file).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(files[path.name])
        return path

    asked, settings.HOME = [], tmp_path
    monkeypatch.delenv(embeddings.SETTING)
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr(hub, "try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(hub, "get_hf_file_metadata", lambda *_, **__: None)
    monkeypatch.setattr(hub, "hf_hub_download", download)
    return asked


def test_the_multilingual_model_is_converted_once_and_means_the_same(downloads, tmp_path):
    for _ in range(2):
        embedder = embeddings.load(tmp_path, default=embeddings.MULTILINGUAL_MODEL)
    assert downloads == [embeddings.MULTILINGUAL_MODEL] * 3
    assert not list(tmp_path.rglob("*.safetensors"))
    first, second = embedder.embed([Example("bread bank goal soup"), Example("tennis")])
    assert first.shape == (2, WIDTH)
    assert first[0] @ reference(tiny_bert(), [1, 7, 13, 2]) > 0.999 > first[0] @ second[0]


@pytest.mark.django_db
def test_a_version_keeps_its_embedding_model_when_the_language_changes(downloads):
    project = topic_project(items=20, gold=20)
    english = train_one(project)
    change_settings(project, by=None, language="de")
    assert train_one(project).embedding == embeddings.MULTILINGUAL_MODEL != english.embedding
    assert weights.load_model(english).fits(weights.load_embedder(project, english))
