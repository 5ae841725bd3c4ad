"""Sheets and exports as their owners saved them, against the figures in each SOURCE.txt."""

from collections import Counter

import krippendorff
import numpy as np
import pytest

from annotation.errors import ChoiceError
from annotation.formats import ReadOptions, code_answers, read_rows
from tests.annotation.formats.files import answers, texts, zipped
from tests.needs import shared

DANCE, BOOK, NOT_CODED = "dance_irr_data.csv", "dance_agreement.xlsx", ("99",)


@pytest.mark.parametrize(
    ("name", "options", "items", "annotators", "pairable", "alpha"),
    [
        ("ecosent_icr_data.csv", {"label": "Economisch"}, 369, 26, None, 0.6434),
        ("ecosent_icr_data.csv", {"label": "Toon_Kop"}, 369, None, 148, 0.5512),
        ("ecosent_icr_data.csv", {"label": "Toon_Kop", "missing": ("",)}, 369, None, 148, 0.5512),
        ("ecosent_manual_coding.csv", {}, 280, 25, 131, 0.6563),
        (DANCE, {"label": "dance_pres", "missing": NOT_CODED}, 247, 3, 211, 0.4402),
        (DANCE, {"question": "dance_pres", "odd_codes": "labels"}, 247, 3, 247, 0.4256),
        (
            DANCE,
            {"wide": ("gender_c1", "gender_c2", "gender_c3"), "missing": NOT_CODED},
            247,
            3,
            184,
            0.5429,
        ),
        (DANCE, {"label": "observers", "missing": NOT_CODED}, 247, 3, 175, 0.2321),
        (DANCE, {"label": "location", "missing": NOT_CODED}, 247, 3, 150, 0.3490),
        (BOOK, {"label": "Dance"}, 247, 3, 211, 0.4402),
        (BOOK, {"label": "Dancer's gender"}, 247, 3, 184, 0.5429),
        (BOOK, {"label": "Observer's gender"}, 247, 3, 175, 0.2321),
        (BOOK, {"label": "Location", "missing": ("N/A",)}, 247, 3, 150, 0.3490),
        ("prodigy_pydata_2023.jsonl", {}, 80, 26, 74, 0.5477),
    ],
)
@pytest.mark.usefixtures("files_read_in_process")
def test_counts_and_alpha(name, options, items, annotators, pairable, alpha):
    rows = read_rows(shared("data", "wild", name), ReadOptions(**options), need="answers")
    coded = code_answers(rows)
    counts = np.zeros((len(rows.item_rows), len(coded.values)))
    np.add.at(counts, (coded.item, coded.value), 1)
    assert len(counts) == items
    assert annotators in (None, len(coded.annotators))
    assert pairable in (None, (counts.sum(axis=1) > 1).sum())
    found = krippendorff.alpha(value_counts=counts, level_of_measurement="nominal")
    assert found == pytest.approx(alpha, abs=5e-5)


@pytest.mark.parametrize(
    ("path", "choice"),
    [
        ("wild/ecosent_icr_data.csv", "Toon_Kop"),
        (f"wild/{DANCE}", "gender"),
        (f"wild/{BOOK}", "Location"),
        ("wild/labelstudio_sentiment_tone.json", "tone"),
        ("convabuse/annotations.csv", "severity"),
        ("narrative-framing/annotations.csv", "re1"),
        ("brighter/ron_individuals.csv", "emotion"),
    ],
)
def test_a_file_of_several_variables_offers_choices_that_work(path, choice):
    with pytest.raises(ChoiceError) as asked:
        answers(shared("data", path))
    assert choice in asked.value.choices
    assert answers(shared("data", path), label=choice, odd_codes="missing")


def test_label_studio_questions_are_kept_apart():
    tones = answers(shared("data", "wild", "labelstudio_sentiment_tone.json"), label="tone")
    expected = {"Sarcastic": 5, "Joyful": 3, "Angry": 2, "Sad": 2, "None": 2, "Excited": 1}
    assert Counter(tones.values()) == expected


@pytest.mark.parametrize("name", ["label-studio.json", "label-studio.csv", "label-studio-min.json"])
def test_label_studios_formats_agree(name):
    assert answers(shared("data", "exports", name)) == {
        ("110001", "11"): "Conformity|Tradition",
        ("110001", "12"): "Tradition",
        ("110002", "11"): "Universalism",
        ("110002", "12"): "(none)",
    }


def test_the_other_exports_agree_between_their_formats():
    folder = shared("data", "exports")
    for stem, other in (("potato", "jsonl"), ("label-studio-taxonomy", "json")):
        found = answers(folder / f"{stem}.csv")
        assert len(found) == 4
        assert found == answers(folder / f"{stem}.{other}")
    for pattern in ("*.csv", "*.jsonl"):
        files = {path.name: path.read_bytes() for path in (folder / "doccano").glob(pattern)}
        assert answers(zipped(files)) == {
            ("120001", "mira"): "Conformity|Tradition",
            ("120002", "mira"): "Universalism",
            ("120001", "tomas"): "Tradition",
        }


def test_a_hard_wrapped_speech_has_no_page_mark_or_broken_sentence():
    found = texts(shared("data", "testimony", "senate-1997-leahy-internet.txt"))
    assert found[0].endswith("the new Telecommunications Act.")
    assert [text for text in found if "[[Page" in text or text[0].islower()] == []
