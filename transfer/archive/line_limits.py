"""How much one line of a dump may hold. Writer and reader share it, so what is written opens."""

from collections.abc import Iterator

from annotation.formats import limits

MAX_BYTES = 500 * limits.MEGABYTE
# Once parsed, even an empty list takes 20 times its bytes.
MAX_LISTS = 10_000_000
_PIECE_BYTES = limits.MEGABYTE


def safe_bytes() -> int:
    """Return the length up to which a line is within both limits, whatever it holds."""
    return min(MAX_BYTES, MAX_LISTS)


def check(what: str, line: bytes | bytearray) -> None:
    """Refuse a line of JSON in UTF-8 that would take too much memory to parse."""
    if len(line) <= safe_bytes():
        return
    limits.check_size(what, len(line), MAX_BYTES)
    lists = 0
    for piece in _outside_strings(line):
        lists += piece.count(b"[") + piece.count(b"{")
        limits.check_limit(what, lists, MAX_LISTS, "lists")


def _outside_strings(line: bytes | bytearray) -> Iterator[bytes]:
    """Yield the line in pieces, less its strings: a bracket in someone's text is no list."""
    is_inside, open_escape = False, b""
    for start in range(0, len(line), _PIECE_BYTES):
        piece = open_escape + line[start : start + _PIECE_BYTES]
        piece = piece.replace(b"\\\\", b"").replace(b'\\"', b"")
        open_escape = b"\\" if piece.endswith(b"\\") else b""
        parts = piece.split(b'"')
        yield b"".join(parts[is_inside::2])
        is_inside ^= len(parts) % 2 == 0
