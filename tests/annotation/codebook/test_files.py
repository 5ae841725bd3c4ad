import pytest

from annotation.codebook.spec import builtin, builtin_codebook, from_spec, to_spec
from annotation.errors import InputError
from annotation.formats import Source, read_codebook
from annotation.formats.codebook_sheets import as_workbook
from annotation.formats.codebooks import as_yaml
from tests.factories import CLIMATE

AWKWARD = from_spec(
    {
        "name": "null",
        "prompt": "Which?",
        "help": "Read it\ntwice.",
        "cannot_tell": True,
        "guidelines": "# Rules\n\n" + "A long line of guidance. " * 2000 + "\nEnd",
        "differences": [["No", "010", 0.25]],
        "tree_distances": {"sibling": 0.5},
        "labels": [
            "No",
            {"name": "null", "definition": "null", "retired": True, "former_names": ["~"]},
            {"name": "010", "key": "7", "examples": ["=1+1", "مرحبا"]},
            {"name": "1.0", "value": 2.5, "merged_into": 50},
            {"name": "G", "definition": "A group", "labels": [{"name": "H", "labels": ["Deep"]}]},
            {"name": "=Sum", "id": 50, "valence": True},
        ],
    }
)
_ODD_LABELS = {key: value for key, value in to_spec(AWKWARD).items() if key != "guidelines"}
SEVERAL = from_spec(
    {
        "guidelines": "Be brief.",
        "questions": [
            _ODD_LABELS | {"name": "a = b", "former_names": ["old"], "allow_none": True},
            *CLIMATE["questions"],
            {
                "name": "=text",
                "id": 40,
                "ask_if": {"a = b": ["G", "1.0", "(none)"], "tone": ["(cannot tell)", 5]},
                "multiple": True,
                "allow_none": False,
                "required": False,
                "set_distance": "jaccard",
                "labels": ["1 = Yes; 2 = No", {"name": "This or that", "code": -1}, "1-5"],
            },
            {"name": "age", "kind": "number", "min": 0, "max": 99.5, "scale": "ratio"},
            {"name": "only", "labels": ["1-5"], "ask_if": {"=text": ["This or that"]}},
            {"name": "size", "scale": "interval", "retired": True, "labels": ["S", "L"]},
        ],
    }
)
NUMBERS = from_spec({"questions": [{"name": "count", "kind": "number", "scale": "nominal"}]})
NAMED = from_spec({"questions": [{"name": "topic", "labels": ["A", "B"]}]})


def read(name, text, base=None):
    return read_codebook(Source(name, text.encode()), base)


def names(codebook):
    return [label.name for label in codebook.question().labels]


@pytest.mark.parametrize(
    "codebook",
    [builtin_codebook("values"), builtin_codebook("headlines"), AWKWARD, SEVERAL, NUMBERS, NAMED],
)
@pytest.mark.usefixtures("files_read_in_process")
@pytest.mark.parametrize(("name", "write"), [("c.yaml", as_yaml), ("c.xlsx", as_workbook)])
def test_a_saved_codebook_loads_back_unchanged(codebook, name, write):
    assert to_spec(read_codebook(Source(name, write(codebook)))) == to_spec(codebook)


def test_yaml_keeps_labels_as_typed():
    codebook = read("c.yml", "multiple: yes\nlabels: [No, null, 010, 1.10, {name: ~, key: null}]")
    assert names(codebook) == ["No", "null", "010", "1.10", "~"]
    assert codebook.question().multiple


def test_a_sheet_as_people_write_it():
    codebook = read(
        "c.csv",
        "Our codebook;;;;\r\nCategory;Code;Description;Valence;Exclusions\r\n"
        "Money;Tax;About taxes;x;Not fees\r\nMoney;NA;;;\r\n;Other;;;\r\n",
        base=AWKWARD,
    )
    assert names(codebook) == ["Tax - Positive", "Tax - Neutral", "Tax - Negative", "NA", "Other"]
    assert codebook.question().labels[0].groups == ("Money",)
    assert codebook.question().labels[0].node.definition == "About taxes\nExclusions: Not fees"
    assert codebook.guidelines == AWKWARD.guidelines
    assert codebook.question().unnumbered == {*codebook.question().by_id}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("c.csv", "Spam\nHam\n", 'needs a column headed "label"'),
        ("c.csv", "label,valence\nA,maybe\n", "row 2"),
        ("c.csv", "label,merged into\nA,Z\n", '"Z"'),
        ("c.csv", "label,merged into\nA,B\nB,A\n", "merged into itself"),
        ("c.yaml", "labels: [A]\nlabels: [B]", "line 2 repeats"),
        ("c.yaml", "labels: [&a A, *a]", "aliases"),
        ("c.yaml", "[\n" * 5000, "too deeply"),
        ("c.yaml", "labels: [A, a]", "Two labels are named"),
        ("c.yaml", "", "must be a mapping"),
    ],
    ids=range(9),
)
def test_a_bad_file_names_its_cause(name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(name, text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("labels.txt", "Yes\r\n\r\nNot at all \r\n"),
        ("chat.csv", "```csv\nlabel\nYes\nNot at all\n```"),
        ("chat.yaml", "```yaml\nlabels: [Yes, Not at all]\n```"),
    ],
)
def test_a_list_of_labels_as_people_type_or_paste_it(name, text):
    codebook = read_codebook(Source(name, text.encode()))
    assert names(codebook) == ["Yes", "Not at all"]


@pytest.mark.parametrize("name", ["values", "headlines"])
def test_no_built_in_example_is_split_at_a_comma(name):
    assert {len(node.examples) for node in builtin(name).categories.values()} == {1}
