"""Parse JSON and JSON Lines a piece at a time, so that a large file's text is never held whole."""

import json
import re
from collections.abc import Iterator
from typing import Any

from annotation.errors import InputError
from annotation.formats import limits

_SPACES = re.compile(r"[ \t\n\r]*")
# A number that is cut short is still a number.
_NUMBER_AT_THE_END = re.compile(r"[-+.eE\d]*\Z")
_decode = json.JSONDecoder(strict=False).raw_decode


def read_values(name: str, pieces: Iterator[str]) -> list[tuple[int, Any]]:
    """Return each value at the top of the text, with the line on which it starts."""
    text, values = _Window(pieces), list[tuple[int, Any]]()
    try:
        while first := text.peek():
            is_long_list = first == "[" and not values
            values.append((text.line(), _read_list(name, text) if is_long_list else text.value()))
            limits.check_limit(name, len(values), limits.MAX_ROWS, "rows")
    except json.JSONDecodeError as error:
        line = text.line(error.pos)
        raise InputError(f"{name}, line {line} is not valid JSON: {error.msg}.") from error
    except RecursionError as error:
        raise InputError(f"{name} is nested too deeply to be a table.") from error
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{name}, line {text.line()} holds a number that is too long.") from error
    return values


def _read_list(name: str, text: "_Window") -> list[Any]:
    found: list[Any] = []
    text.position += 1
    while (mark := text.peek()) != "]":
        if found and mark != ",":
            raise json.JSONDecodeError("Expecting ',' delimiter", text.held, text.position)
        text.position += bool(found)
        text.peek()
        found.append(text.value())
        limits.check_limit(name, len(found), limits.MAX_ROWS, "rows")
    text.position += 1
    return found


class _Window:
    """The part of a text that is being parsed."""

    def __init__(self, pieces: Iterator[str]) -> None:
        self.pieces, self.held, self.position = pieces, "", 0
        self._line, self._counted = 1, 0

    def line(self, position: int | None = None) -> int:
        """Return the number of the line at a position, which is never before the last one asked."""
        position = self.position if position is None else position
        self._line += self.held.count("\n", self._counted, position)
        self._counted = position
        return self._line

    def peek(self) -> str:
        """Pass over spaces, and return the next character, or "" at the end."""
        while True:
            self.position = _SPACES.match(self.held, self.position).end()  # type: ignore[union-attr]
            if self.position < len(self.held) or not self._read_on():
                return self.held[self.position : self.position + 1]

    def value(self) -> Any:
        while True:
            try:
                value, end = _decode(self.held, self.position)
            except json.JSONDecodeError:
                if not self._read_on():
                    raise
            else:
                if not (_NUMBER_AT_THE_END.match(self.held, end) and self._read_on()):
                    self.position = end
                    return value

    def _read_on(self) -> bool:
        """Drop what is parsed and double the rest, so that a long value takes linear time."""
        more, wanted = [], len(self.held) - self.position
        for piece in self.pieces:
            more.append(piece)
            if (wanted := wanted - len(piece)) < 0:
                break
        if more:
            self.line()
            self.held = "".join([self.held[self.position :], *more])
            self.position = self._counted = 0
        return bool(more)
