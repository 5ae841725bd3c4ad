"""What tidying takes from a cell, noted so briefly that a long text need not be held twice."""


def spacing_of(tidy: str, written: str) -> str:
    """Return the note by which `respaced` gives back what was written. It is empty if they match.

    It has the spaces before, the line break and the spaces after, or else the whole cell.
    """
    if tidy == written:
        return ""
    before = written[: len(written) - len(written.lstrip())]
    after = written[len(written.rstrip()) :]
    line_break = "\r\n" if "\r\n" in written else "\r" if "\r" in written else "\n"
    brief = f"{before}\0{line_break}\0{after}\0"
    return brief if respaced(tidy, brief) == written else f"\0\0\0{written}"


def respaced(tidy: str, spacing: str) -> str:
    if not spacing:
        return tidy
    before, line_break, after, whole = spacing.split("\0", 3)
    return whole or before + tidy.replace("\n", line_break) + after
