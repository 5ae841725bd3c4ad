import ast
import re

from tests.needs import ROOT

APPS = ("annotation", "goldstandard", "classifier", "reliability", "transfer", "intercoder")
COLUMNS = ("state", "decided_at")
STATEMENT = re.compile(
    r"UPDATE annotation_item SET((?!WHERE).)*\bstate\b"
    r"|^annotation_gold \(|(INTO|UPDATE|DELETE FROM) annotation_gold\b"
)
# A file that has neither need not be parsed.
MAY_WRITE = re.compile(r"annotation_(item|gold)|\.update\(")
# A language model's runs and the fine-tunings have states of their own.
OTHER_STATES = re.compile(r"(Run\.)?State\.(PAUSED|DONE|FAILED|CANCELLED|DROPPED)")


def writes_gold(node):
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str) and STATEMENT.search(node.value)
    is_update = isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "update"
    return is_update and any(
        keyword.arg in COLUMNS and not OTHER_STATES.fullmatch(ast.unparse(keyword.value))
        for keyword in node.keywords
    )


def test_one_module_writes_the_state_and_gold_of_items():
    writers = {
        path.relative_to(ROOT).as_posix()
        for app in APPS
        for path in (ROOT / app).rglob("*.py")
        if "migrations" not in path.parts
        and MAY_WRITE.search(source := path.read_text(encoding="utf-8"))
        and any(map(writes_gold, ast.walk(ast.parse(source))))
    }
    assert writers == {"annotation/answers/gold.py"}
