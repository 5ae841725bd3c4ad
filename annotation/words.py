"""Small pieces of English that every app needs."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """Names come from files, so they must not steer the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
