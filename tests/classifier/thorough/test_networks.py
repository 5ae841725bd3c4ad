"""Fine-tuning as evidence for the blend, with no project."""

import csv
import io
import json
import random
import shutil
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from django.core.management import call_command

from annotation.codebook.question_spec import from_names
from annotation.errors import InputError
from classifier.learn import Example, storage, thorough
from classifier.learn.folds import assign_folds
from classifier.learn.model import gold_table
from classifier.learn.thorough import costs
from classifier.learn.trainer import train
from tests.classifier.corpus import TOPICS, topic_items, topic_of
from tests.classifier.learn.test_commands import write
from tests.classifier.thorough.tiny_encoder import POSITIONS, TOPIC_WORDS, write_encoder

QUESTION = from_names(TOPICS)
EXAMPLES = [Example(item.text) for item in topic_items(48)]
ANSWERS = [QUESTION.answer([topic_of(item)]) for item in topic_items(48)]


def tune(recipe, examples=EXAMPLES, answers=ANSWERS, question=QUESTION, **options):
    from classifier.learn.thorough.tuning import fine_tune

    return fine_tune(question, examples, answers, recipe, **options)


def share_right(scores, answers):
    return (scores.argmax(axis=1) == gold_table(QUESTION, answers).argmax(axis=1)).mean()


@pytest.mark.parametrize("bfloat16", [False, True])
def test_networks_predict_alike_in_any_batch_and_after_storing(recipe, monkeypatch, bfloat16):
    from classifier.learn.thorough.evidence import Networks

    monkeypatch.setattr(costs, "cores_have_bfloat16", lambda: bfloat16)
    files = {}
    networks = tune(replace(recipe, epochs=5), files=files)
    assert share_right(networks.held_out[0], ANSWERS) > 0.9
    trained = train(QUESTION, EXAMPLES, ANSWERS, evidence=networks)
    assert "fine-tuned" in trained.model.weights

    bare = storage.from_bytes(storage.to_bytes(trained.model))
    assert not bare.fits(None)
    # A recipe that was stored without this setting has no frozen layers.
    described = json.loads(files["manifest.json"])
    del described["recipe"]["frozen"]
    files["manifest.json"] = json.dumps(described).encode()
    model = replace(bare, evidence=Networks(files))
    new = [Example(item.text + " and" * n) for n, item in enumerate(topic_items(9, start=99))]
    made = list(model.predict([*EXAMPLES, *new]))
    # A text that it learnt from gets just what the networks that never saw it gave.
    for again, held_out in zip(made, trained.held_out, strict=False):
        assert again.probabilities == pytest.approx(held_out.probabilities, abs=1e-4)
    assert [QUESTION.format(one.answer) for one in made[48:]] == 3 * TOPICS
    assert all(one.neighbours for one in made)
    alone = np.concatenate([model.evidence.scores([one], -1) for one in new], axis=1)
    assert (alone == networks.scores(new[::-1], -1)[:, ::-1]).all()


@pytest.mark.parametrize("family", ["bert", "distilbert", "mpnet", "roberta", "xlm-roberta"])
def test_frozen_layers_and_tuned_ones_read_as_the_whole_encoder_does(tmp_path, monkeypatch, family):
    import torch

    from classifier.learn.thorough import encoders
    from classifier.learn.thorough.network import FrozenStates, Network

    monkeypatch.setattr(costs, "cores_have_bfloat16", lambda: False)
    whole = encoders.pretrained(Path(write_encoder(tmp_path, family, layers=2)))
    texts = [[(0, 9, 12, 2)], [(0, 20, 4, 11, 5, 2)]]
    expected = [whole(torch.tensor(one)).last_hidden_state.mean(dim=1) for one in texts]
    vectors = Network(whole, 4, 0.5, FrozenStates()).read(texts, lambda: None)[1]
    assert vectors.numpy() == pytest.approx(torch.cat(expected).detach().numpy(), abs=1e-3)


def test_frozen_layers_read_each_text_once_and_are_stored_once(recipe, tmp_path, monkeypatch):
    from classifier.learn.thorough import network
    from classifier.learn.thorough.evidence import Networks

    kept, keep = [], network.FrozenStates.keep
    monkeypatch.setattr(network.FrozenStates, "keep", lambda *a: (kept.append(a[1]), keep(*a)))
    deeper = (write_encoder(tmp_path, layers=2),)
    recipe, files = replace(recipe, encoders=deeper, epochs=4, folds=2, frozen=0.5), {}
    networks = tune(recipe, files=files)
    assert share_right(networks.held_out[0], ANSWERS) > 0.9
    assert len(kept) == len(set(kept)) > 30
    holders = [name for name, data in files.items() if b"layer.0." in data]
    assert holders == ["encoder-0.frozen"]
    # A training that has begun goes on as it began, and it is the same with no room to keep states.
    del files["network-0-1.safetensors"]
    monkeypatch.setattr(network, "KEPT_BYTES", 0)
    assert (tune(replace(recipe, frozen=0.0), files=files).held_out == networks.held_out).all()
    alone = [Networks(files).scores(EXAMPLES[:1], fold) for fold in (networks.folds[0], -1)]
    assert (alone[0] == networks.held_out[:, :1]).all()
    assert (alone[1] == networks.scores(EXAMPLES, -1)[:, :1]).all()


def test_layers_are_frozen_only_as_far_as_an_hour_calls_for():
    def fitted(examples, pace):
        return costs.fitted(thorough.Recipe(), examples, 130 * examples, pace)

    assert fitted(1_000, 180).frozen == fitted(5_000, 2_000).frozen == 0
    assert 35 * 60 < costs.to_tune(fitted(5_000, 300), 5_000, 650_000) / 300 <= 40 * 60
    assert fitted(100_000, 180).frozen == 2 / 3


def test_english_sets_of_labels_get_a_second_encoder_where_there_is_time(monkeypatch):
    def fitted(pace, language="en", multiple=True):
        recipe = thorough.default_recipe(language, multiple=multiple)
        made = costs.fitted(recipe, 5_000, 650_000, pace)
        return len(made.encoders), made.epochs_for(3_333), round(made.frozen * 12)

    monkeypatch.delenv(thorough.SETTING, raising=False)
    assert [fitted(pace) for pace in (5_000, 1_000, 900)] == [(2, 5, 0), (2, 5, 4), (1, 3, 0)]
    assert fitted(5_000, multiple=False) == fitted(5_000, "de") == (1, 3, 0)
    monkeypatch.setenv(thorough.SETTING, "some/encoder")
    assert fitted(5_000) == (1, 3, 0)


def test_a_training_keeps_its_spare_encoder_when_the_pace_falls(recipe):
    slow, files = replace(recipe, spare=recipe.encoders[0], epochs=1, folds=2), {}
    first = tune(replace(slow, encoders=slow.encoders * 2), files=files)
    del files["network-1-1.safetensors"]
    assert (tune(slow, files=files).held_out == first.held_out).all()


def test_the_blend_gains_from_networks_that_know_more_and_ignores_noise():
    draw = np.random.default_rng(0)
    examples = [Example(f"report {n}") for n in range(150)]
    answers = [ANSWERS[n] for n in draw.integers(3, size=150)]
    noise = draw.normal(size=(2, 150, 4)).astype(np.float32)
    # Scaled so that the first are true log odds, whose right weight is 1.
    noise[0] = 3 * (noise[0] + 3 * gold_table(QUESTION, answers))
    names, folds = ("knowing", "noise"), assign_folds(examples, 3)
    evidence = SimpleNamespace(names=names, folds=folds, held_out=noise)
    trained = train(QUESTION, examples, answers, evidence=evidence)
    assert trained.model.weights["knowing"] > 0.2 > 2 * trained.model.weights["noise"]
    assert trained.scores["accuracy"] > 0.9
    sure = np.mean([one.confidence for one in trained.held_out])
    assert sure == pytest.approx(trained.scores["accuracy"], abs=0.1)


def test_no_gold_of_a_fold_reaches_its_scores_and_the_order_of_rows_has_no_effect(recipe):
    recipe = replace(recipe, neighbours=True)
    first = tune(recipe)
    held = first.folds == 0
    spoilt = [ANSWERS[0] if hidden else one for one, hidden in zip(ANSWERS, held, strict=True)]
    second = tune(recipe, EXAMPLES[::-1], spoilt[::-1]).held_out[:, ::-1]
    assert (first.held_out[:, held] == second[:, held]).all()
    assert (first.held_out[:, ~held] != second[:, ~held]).any()
    assert share_right(first.held_out[1], ANSWERS) > 0.9


def test_the_last_words_of_a_long_text_can_decide(recipe, monkeypatch):
    from classifier.learn.thorough import network

    # So that a text is too long for one pass, too.
    monkeypatch.setattr(network, "TRAINING_TOKENS", 12 * POSITIONS)
    filler = "the report and " * 24
    examples = [Example(f"{n} {filler} {TOPIC_WORDS[TOPICS[n % 3]]}") for n in range(48)]
    networks = tune(replace(recipe, epochs=12, folds=2), examples)
    assert share_right(networks.held_out[0], ANSWERS) > 0.8
    longer = [Example("the report and " * 400 + TOPIC_WORDS[topic]) for topic in TOPICS]
    assert share_right(networks.scores(longer, -1)[0], ANSWERS[:3]) == 1


def test_each_idea_changes_the_scores_of_sets_of_labels(recipe, tmp_path):
    question, draw = from_names(TOPICS, multiple=True), random.Random(0)
    answers = [question.answer(draw.sample(TOPICS, n % 3)) for n in range(48)]
    examples = [replace(one, before="rain", after="bank") for one in EXAMPLES]
    votes = np.full((48, 4), 0.3, np.float32)
    others = [write_encoder(tmp_path / one, one) for one in ("distilbert", "mpnet", "xlm-roberta")]
    ideas = [{}, {"definitions": True}, {"context": True}, {"soft_labels": 0.5}]
    ideas.append({"encoders": tuple(others)})
    found = [
        tune(replace(recipe, epochs=1, folds=2, **idea), examples, answers, question, votes=votes)
        for idea in ideas
    ]
    assert all(np.isfinite(one.held_out).all() for one in found)
    assert len({one.held_out.tobytes() for one in found}) == len(ideas)


def test_an_encoder_can_bring_neither_code_nor_a_pickle(recipe, encoder, tmp_path):
    folder = shutil.copytree(encoder, tmp_path / "own")
    recipe = replace(recipe, encoders=(str(folder),), epochs=1, folds=2)
    config = json.loads((folder / "config.json").read_text())
    (folder / "own.py").write_text("raise SystemExit('It ran.')")
    config |= {"auto_map": {"AutoModel": "own.Model"}, "transformers_weights": "adapter_model.bin"}
    (folder / "config.json").write_text(json.dumps(config))
    assert tune(recipe).held_out.any()

    (folder / "config.json").write_text(json.dumps(config | {"model_type": "own"}))
    with pytest.raises(InputError, match="model_type must be one of bert"):
        tune(recipe)
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(InputError, match=r"lacks model\.safetensors"):
        tune(recipe)
    with pytest.raises(InputError, match="there is no folder"):
        tune(replace(recipe, encoders=("no such",)))


def gold_file(folder, count=48):
    rows = [(item.key, item.text, topic_of(item)) for item in topic_items(count)]
    return write(folder / "gold.csv", ["item", "text", "label"], rows)


def test_predict_and_evaluate_take_the_thorough_model(recipe, tmp_path, capsys):
    texts = write(tmp_path / "texts.csv", ["item", "text"], [("a", "rain and frost")])
    call_command("predict", train=gold_file(tmp_path), input=texts, model="thorough")
    shown = capsys.readouterr()
    assert list(csv.reader(io.StringIO(shown.out)))[1][:2] == ["a", "Weather"]
    assert "Fine-tuning tiny, which takes about 1 minute" in shown.err
    call_command("evaluate", gold_file(tmp_path), "--json", model="thorough")
    found = json.loads(capsys.readouterr().out)
    assert (found["model"], found["items"]) == ("thorough", 48)
    assert "fine-tuned" in found["weights"]
    with pytest.raises(InputError, match="at least 30 different texts"):
        call_command("evaluate", gold_file(tmp_path, 20), model="thorough")


def test_without_the_extra_a_command_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setattr(thorough, "LIBRARIES", ("not_installed",))
    with pytest.raises(InputError, match=r'pip install "\.\[thorough\]"'):
        call_command("evaluate", gold_file(tmp_path), model="thorough")
