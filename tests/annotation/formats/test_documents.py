import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.errors import InputError
from annotation.formats import Source, read_rows
from annotation.formats.files.sentences import sentences
from tests.annotation.formats.files import csv, texts, zipped

WRAPPED = """Opening remarks

  Mr. SMITH. Mr. Chairman, I thank the committee for its
work on the U.S. budget. It was reviewed by a three-
judge panel, and then it was sent back to the office of
Dr. Jones for another look.
  We ask for two things:
- more time
- less paper
"""


def word(*paragraphs):
    body = "".join(f"<w:p>{paragraph}</w:p>" for paragraph in paragraphs)
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    xml = f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'
    return zipped({"word/document.xml": xml}, "speech.docx")


def pdf(*pages):
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for lines in pages:
        drawn = (
            "BT /F 12 Tf 14 TL 50 700 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
        )
        page = f"<</Type/Page/Parent 2 0 R/Resources{font}/Contents {len(objects) + 2} 0 R>>"
        objects += [page, f"<</Length {len(drawn)}>>\nstream\n{drawn}\nendstream"]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF"
    return Source("speech.pdf", (body + table + end).encode())


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_hard_wrapped_lines_join_while_headings_and_lists_stay_apart(line_end):
    assert texts(csv(WRAPPED.replace("\n", line_end), "a.txt")) == [
        "Opening remarks",
        "Mr. SMITH. Mr. Chairman, I thank the committee for its work on the U.S. budget.",
        "It was reviewed by a three-judge panel, and then it was sent back to the office of "
        "Dr. Jones for another look.",
        "We ask for two things:",
        "more time",
        "less paper",
    ]


def test_a_list_of_headlines_stays_one_item_a_line():
    lines = [
        "Acme wins a large contract in Peru",
        "Borel shares fall after a warning",
        "Corvo hires",
    ]
    assert texts(csv("\n".join(lines), "a.txt")) == lines


def test_lines_in_lower_case_with_no_full_stop_are_not_prose():
    lines = ["acme wins a contract", "borel shares fall again", "corvo hires a new chief"]
    assert texts(csv("\n".join(lines), "a.txt")) == lines


def test_wrapped_lines_join_in_a_script_without_capitals_or_spaces():
    source = csv("委员会今天开会讨论\n明年的预算。大家都\n同意这个方案。", "a.txt")
    assert texts(source) == ["委员会今天开会讨论明年的预算。", "大家都同意这个方案。"]


def test_a_document_can_be_split_into_lines_or_paragraphs():
    source = csv("One. Two.\n\nThree.", "a.txt")
    assert (
        texts(source, split="lines") == texts(source, split="paragraphs") == ["One. Two.", "Three."]
    )


def test_quotations_are_split_and_keep_their_marks():
    assert sentences('He said "Stop. Go home." "Why?" she asked. [Applause] 你好。今天很好！') == [
        'He said "Stop.',
        'Go home."',
        '"Why?" she asked. [Applause]',
        "你好。",
        "今天很好！",
    ]


@given(st.lists(st.sampled_from(["Mr.", "It", "ends.", '"', "é!", "1.", "(", "?", "。", " ", "'"])))
def test_splitting_loses_no_letter_or_digit(pieces):
    paragraph = "".join(pieces)
    kept = "".join(sentences(paragraph))
    assert list(filter(str.isalnum, kept)) == list(filter(str.isalnum, paragraph))


def test_markdown_loses_its_marks_but_not_its_text():
    source = csv("# Title\n\nIt is *very*\n[good](x.html). Use <b> here.\n\n1. One\n2. Two", "a.md")
    assert texts(source) == ["Title", "It is very good.", "Use <b> here.", "One", "Two"]


def test_word_keeps_tracked_insertions_and_drops_deletions():
    run = "<w:r><w:t>{}</w:t></w:r>".format
    edited = (
        run("We ")
        + f"<w:del>{run('never ')}</w:del><w:ins>{run('now ')}</w:ins>"
        + run("agree. Good.")
    )
    assert texts(word(run("Heading"), edited)) == ["Heading", "We now agree.", "Good."]


def test_a_sentence_runs_across_pdf_pages_and_their_running_heads():
    lines = [
        "The committee met on a cold day and",
        "talked about the budget for a long",
        "time. Then it rose.",
    ]
    source = pdf(*(["Hearing 12", line, str(number)] for number, line in enumerate(lines, 1)))
    assert texts(source) == [
        "The committee met on a cold day and talked about the budget for a long time.",
        "Then it rose.",
    ]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (pdf([]), "run OCR"),
        (Source("a.pdf", b"junk"), "damaged"),
        (zipped({"a": "b"}, "a.docx"), "damaged"),
        (csv(" \n", "a.txt"), "holds no text"),
    ],
)
def test_a_document_without_text_says_why(source, message):
    with pytest.raises(InputError, match=message):
        texts(source)


def test_a_zip_gives_one_document_for_each_file():
    rows = read_rows(zipped({"b/x.txt": "Three.", "a.md": "One. Two.", "__MACOSX/._a.md": "\0"}))
    assert rows.item.cells() == ["a:1", "a:2", "b/x:1"]
    assert rows.document.cells() == ["a", "a", "b/x"]
