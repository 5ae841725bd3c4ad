"""Transcripts and news exports keep only their words, split as their language has it."""

import pytest

from annotation.formats import ReadOptions, Source, read_rows
from annotation.formats.files.documents import with_sentences
from tests.annotation.formats.files import csv, texts, zipped

SAID = [("Ana", "When did you start?"), ("Bo", "Six years ago, at 10:30."), ("Bo", "It was wet.")]
SAID += [("Ana", "And then?"), ("Bo", "We dug.")]
CUES = ["Ana: When did you start?", "Bo: Six years ago,", "at 10:30. It was wet."]
CUES += ["Ana: And then?", "Bo: We dug."]
TURNS = [CUES[0], " ".join(CUES[1:3]), *CUES[3:]]


def lines(form, texts=TURNS, name="a.txt", top=""):
    parts = (form.format(text, *text.split(": "), "", n=n) for n, text in enumerate(texts, 1))
    return csv(top + "\n".join(parts), name)


TRANSCRIPTS = {
    "srt": lines("{n}\r\n00:00:0{n},000 --> 00:00:0{n},900\r\n<i>{0}</i>\r\n", CUES, "a.srt"),
    "vtt": lines(
        "cue-{n}\n00:0{n}.000 --> 00:0{n}.900 align:start\n<v {1}>{2}</v>\n",
        name="a.vtt",
        top="WEBVTT\n\nNOTE made by hand\n\n",
    ),
    "Whisper": lines("[00:0{n}.000 --> 00:0{n}.900]  {0}", CUES),
    "f4": lines("{0} #00:00:0{n}-4#"),
    "numbered": lines("{n}\t{0}"),
    "cells of a table": lines("{n}\n\n00:00:0{n}\n\n{1}\n\n{2}\n"),
    "Teams": lines("{1}   0:0{n}\n{2}\n"),
    "plain": lines("{0}\n"),
}


@pytest.mark.parametrize("kind", TRANSCRIPTS)
def test_a_transcript_keeps_its_words_and_speakers_only(kind):
    rows = read_rows(TRANSCRIPTS[kind])
    assert list(zip(rows.metadata["speaker"].cells(), rows.text.cells(), strict=True)) == SAID


def test_paragraph_numbers_go_without_speakers_too():
    assert texts(lines("{n} {2}")) == [text for _, text in SAID]


def test_an_interviewers_turns_can_be_context_only():
    rows = read_rows(TRANSCRIPTS["plain"], ReadOptions(context_speakers=("ana",)))
    assert rows.text.cells() == [text for speaker, text in SAID if speaker == "Bo"]
    assert rows.metadata["in reply to"][2] == "Ana: And then?"


def test_joined_sentences_keep_their_speakers():
    said = [text for _, text in SAID]
    rows = with_sentences(
        read_rows(TRANSCRIPTS["plain"]), [said[0], " ".join(said[1:3]), *said[3:]]
    )
    assert rows.metadata["speaker"].cells() == ["Ana", "Bo", "Ana", "Bo"]


@pytest.mark.parametrize(
    "headlines",
    [
        ["Reuters: Shares fall", "Update: Rates rise", "Opinion: Why we vote", "Tax is cut"],
        ["1 dead in storm", "2 held after raid", "3 ways to save"],
    ],
)
def test_headlines_are_no_transcript(headlines):
    assert texts(csv("\n".join(headlines), "a.txt")) == headlines


def test_a_nexis_uni_export_becomes_its_articles():
    article = (
        "{0}\n\nThe Courier\n\nMarch {1}, 2020 Tuesday\n\nCopyright 2020 Courier\n\n"
        "Length: 4 words\n\nBody\n\nIt began. It ended.\n\nLoad-Date: May 1, 2020\n\n"
        "End of Document\n\n"
    )
    source = csv(article.format("Wall rebuilt", 3) + article.format("Roof fitted", 5), "a.txt")
    rows = read_rows(source, ReadOptions(split="none"))
    assert rows.text[1] == "Roof fitted\n\nIt began. It ended."
    assert rows.date.cells() == ["2020-03-03", "2020-03-05"]
    assert (rows.metadata["outlet"].values, len(rows.document.values)) == (["The Courier"], 2)


@pytest.mark.parametrize(
    "date",
    ["Dienstag 3. März 2020", "3 maart 2020 dinsdag", "mardi 3 mars 2020", "3 de marzo de 2020"],
)
def test_an_articles_date_is_read_in_its_own_language(date):
    article = f"Wall\n\nCourier\n\n{date}\n\nCopyright 2020\n\nBody\n\nIt began.\n\nEnd of Document"
    assert read_rows(csv(article, "a.txt")).date.values == ["2020-03-03"]


@pytest.mark.parametrize("language", ["", "de"])
def test_german_ordinals_and_abbreviations_end_no_sentence(language):
    said = ["Das ist der 2. Versuch, ca. 3 Mio. Euro zu finden.", "Er ist nicht der letzte."]
    assert texts(csv(" ".join(said), "a.txt"), language=language) == said


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Rząd ogłosił nowe środki", "cp1250"), ("Hükümet yeni önlemleri açıkladı", "cp1254")],
)
def test_polish_and_turkish_from_windows_keep_their_letters(text, encoding):
    assert texts(csv(f"id,text\n1,{text}\n", encoding=encoding)) == [text]


def test_a_name_in_a_zip_is_utf8_even_if_the_zip_does_not_say_so():
    data = zipped({"Mxxller.txt": "Hello."}).data.replace(b"Mxxller", "Müller".encode())
    assert read_rows(Source("a.zip", data)).document.values == ["Müller"]
