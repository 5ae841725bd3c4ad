import re

from django.conf import settings

# Safari 16.0 drops the whole rule or value, so a page would lose more than a nicety.
TOO_NEW = re.compile(
    r"light-dark\(|color-mix\(|\(from |@scope|@starting-style|:dir\(|:user-(in)?valid|&"
    r"|@media[^{]*[<>]|\dr?lh\b"
)


def test_no_style_sheet_needs_more_than_safari_16():
    sheets = list((settings.ASSETS / "static/css").glob("*.css"))
    found = [
        (sheet.name, match[0])
        for sheet in sheets
        for match in TOO_NEW.finditer(re.sub(r"(?s)/\*.*?\*/", "", sheet.read_text("utf-8")))
    ]
    assert sheets
    assert found == []


def test_no_script_looks_behind_in_a_pattern_which_safari_16_cannot_read():
    scripts = list((settings.ASSETS / "static/js").rglob("*.js"))
    assert scripts
    assert [one.name for one in scripts if re.search(r"\(\?<[=!]", one.read_text("utf-8"))] == []
