"""Small pieces of English that every app needs."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    minutes = max(round(seconds / 60), 1)
    return counted(minutes, "minute") if minutes < 100 else counted(round(seconds / 3600), "hour")


def printable(text: str) -> str:
    """Names come from files, so they must not steer the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
