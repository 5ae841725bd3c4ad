import csv
import io
import json

import pytest
from django.core.management import call_command

from annotation.errors import InputError
from tests.classifier.learn.corpora import SETS, SINGLE, corpus


def write(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return str(path)


def gold_file(folder, question, size=90):
    pairs = enumerate(zip(*corpus(question, size), strict=True))
    rows = [(n, example.text, question.format(answer)) for n, (example, answer) in pairs]
    return write(folder / "gold.csv", ["item", "text", "label"], rows)


@pytest.mark.parametrize("options", [{}, {"model": "paper", "k": 3}])
def test_predict_labels_every_row_in_order(tmp_path, capsys, options):
    rows = [("007", "bank loan wage"), ("=é", "soup bread dinner"), ("3", "bank loan wage")]
    texts = write(tmp_path / "texts.csv", ["item", "text"], rows)
    call_command("predict", train=gold_file(tmp_path, SINGLE), input=texts, **options)
    header, *found = csv.reader(io.StringIO(capsys.readouterr().out))
    assert header == ["item", "label", "confidence"]
    assert [row[:2] for row in found] == [["007", "Money"], ["'=é", "Food"], ["3", "Money"]]
    assert all(1 / 3 < float(row[2]) <= 1 for row in found)


@pytest.mark.parametrize("options", [{}, {"model": "paper", "k": 3}])
def test_a_text_gets_the_same_row_whatever_else_is_in_the_file(tmp_path, capsys, options):
    # A document keeps to one answer and half its texts tell nothing, so that context would help.
    pairs = sorted(zip(*corpus(SETS, 120), strict=True), key=lambda pair: pair[1])
    rows = [
        (n, n // 6, example.text if n % 2 else f"rare{n % 40} it is so", SETS.format(answer))
        for n, (example, answer) in enumerate(pairs)
    ]
    gold = write(tmp_path / "gold.csv", ["item", "document", "text", "label"], rows)
    examples = corpus(SETS, 250, seed=1)[0]
    texts = [(n, n // 6, f"{one.text} rare{n % 40}") for n, one in enumerate(examples)]

    def predicted(some):
        file = write(tmp_path / "texts.csv", ["item", "document", "text"], some)
        call_command("predict", train=gold, input=file, **options)
        return set(capsys.readouterr().out.splitlines())

    few = predicted(texts[::-7])
    assert len(few) == 1 + 36
    assert few <= predicted(texts)


@pytest.mark.parametrize(("model", "title"), [("default", "Learning curve"), ("paper", "Table 4")])
def test_evaluate_prints_text_and_json(tmp_path, capsys, model, title):
    file = gold_file(tmp_path, SETS)
    call_command("evaluate", file, model=model, json=True)
    result = json.loads(capsys.readouterr().out)
    assert (result["items"], list(result["labels"])) == (90, ["Food", "Money", "Sport"])
    assert result["f"] > 0.55
    call_command("evaluate", file, model=model)
    printed = capsys.readouterr().out
    assert title in printed
    assert f"{result['f']:.3f}" in printed


def test_a_principal_annotator_gives_gold_and_the_others_enter_table_3(tmp_path, capsys):
    pairs = list(enumerate(zip(*corpus(SINGLE, 40), strict=True)))
    rows = [(n, e.text, "ana", SINGLE.format(answer)) for n, (e, answer) in pairs]
    rows += [(n, e.text, "ben", "Food") for n, (e, _) in pairs[:12]]
    file = write(tmp_path / "answers.csv", ["item", "text", "annotator", "label"], rows)
    call_command("evaluate", file, model="paper", principal="ana", k=5, json=True)
    table = json.loads(capsys.readouterr().out)["table3"]
    assert [(row["rater"], row["items"]) for row in table] == [("ben", 12), ("5-NN vote", 12)]
    with pytest.raises(InputError, match='no annotator "cy"'):
        call_command("evaluate", file, principal="cy")


def test_mistakes_are_named(tmp_path):
    with pytest.raises(InputError, match="at least 10"):
        call_command("evaluate", gold_file(tmp_path, SINGLE, 5))
    with pytest.raises(InputError, match="need --model paper"):
        call_command("evaluate", gold_file(tmp_path, SINGLE), k=3)
    with pytest.raises(InputError, match="not a label of this codebook"):
        call_command("evaluate", gold_file(tmp_path, SINGLE), codebook="values")


def test_predict_gives_a_text_of_the_training_file_its_gold(tmp_path, capsys):
    gold = write(tmp_path / "gold.csv", ["text", "label"], [("bank", "Money"), ("soup", "Food")])
    call_command("predict", train=gold, input=gold)
    assert capsys.readouterr().out.splitlines()[1:] == ["1,Money,1.0000", "2,Food,1.0000"]
