"""The verdicts on models and their methods paragraphs, for a terminal."""

from collections.abc import Callable

from annotation.words import printable
from reliability.report import Json
from reliability.trust.sections import ranked


def verdict_blocks(report: Json, wrap: Callable[[str], str]) -> list[str]:
    """Return a block of text for each of the report's models, and one for any appendix."""
    blocks = []
    for model in ranked(report):
        verdict = model["verdict"]
        lines = [f"{verdict['text']} {verdict['why']}", *verdict["cautions"]]
        lines += [f"Methods: {model['methods']}"] * bool(model["methods"])
        blocks.append("\n".join([f"MODEL {printable(model['name'])}", *map(wrap, lines)]))
        if model["appendix"]:
            blocks.append("\n".join(["APPENDIX", *map(printable, model["appendix"].splitlines())]))
    return blocks
