"""`predict` and `evaluate` on files with several questions, or with a tree."""

import csv
import io
import json

import pytest
from django.core.management import call_command

from annotation.codebook import spec
from tests.classifier.corpus import topic_items
from tests.classifier.news import (
    NEWS,
    answers_for,
)
from tests.factories import make_project

pytestmark = pytest.mark.django_db


def test_commands_on_a_file_with_several_questions(tmp_path, capsys):
    codebook, gold, texts = (tmp_path / name for name in ("news.json", "gold.csv", "texts.csv"))
    codebook.write_text(json.dumps(NEWS))
    cells = [(item, answers_for(item)) for item in topic_items(60)]
    lines = [f'{i.key},"{i.text}",{a["outdoors"][0]},{a.get("topic", [""])[0]}' for i, a in cells]
    gold.write_text("\n".join(["item,text,outdoors,topic", *lines]))
    texts.write_text("item,text\na,Rain and frost and wind\nb,The bank loan and profit\n")

    def output(*arguments):
        call_command(*arguments, f"--codebook={codebook}")
        return capsys.readouterr().out

    predict = ("predict", f"--train={gold}", f"--input={texts}")
    rows = list(csv.DictReader(io.StringIO(output(*predict))))
    assert [(row["outdoors"], row["topic"]) for row in rows] == [("Yes", "Weather"), ("No", "")]
    assert output(*predict, "--question=topic").startswith("item,label,confidence\na,Weather,")
    found = json.loads(output("evaluate", gold, "--json"))["questions"]
    assert {name: one["items"] for name, one in found.items()} == {"outdoors": 60, "topic": 35}
    assert json.loads(output("evaluate", gold, "--json", "--question=topic")) == found["topic"]


def test_predict_gives_a_column_for_each_level(tmp_path, capsys):
    label = next(one for one in spec.builtin_codebook("headlines").question().labels if one.valence)
    gold = tmp_path / "gold.csv"
    gold.write_text(f'item,text,label\n1,Shares fell,"{label.name}"\n')
    call_command("predict", "--levels", "--codebook=headlines", train=gold, input=gold)
    (row,) = csv.DictReader(io.StringIO(capsys.readouterr().out))
    assert list(row)[3:] == ["factor", "factor_valence", "category", "valence"]
    assert row["factor_valence"] == f"{label.factor} - {label.valence}"


def test_predict_learns_from_an_export_of_gold_and_says_which_column_of_a_sheet(tmp_path, capsys):
    gold, sheet = tmp_path / "gold.csv", tmp_path / "sheet.csv"
    rows = [f"Story {n} of {word}.,{word},{n % 3}" for n in range(8) for word in ("Yes", "No")]
    sheet.write_text("\n".join(["text,outdoors,tone", *rows]))
    call_command("predict", train=sheet, input=sheet)
    assert '"tone" is read as the label, not "outdoors"' in capsys.readouterr().err

    make_project(codebook=NEWS, items=0)
    call_command("load", "study", sheet)
    call_command("export", "study", what="gold", output=gold)
    capsys.readouterr()
    call_command("predict", train=gold, input=sheet)
    assert capsys.readouterr().out.startswith("item,label,confidence\n1,Yes,")
