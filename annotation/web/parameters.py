"""A query parameter that is silently ignored makes a reply look like one that was asked for."""

from collections.abc import Collection, Iterable

from annotation.errors import InputError


def refuse_unknown(given: Iterable[str], known: Collection[str]) -> None:
    """Raise an error that names the first parameter which is not among the known ones."""
    for name in given:
        if name not in known:
            raise InputError(
                f'There is no parameter "{name[:40]}" here; there are: {", ".join(known)}.',
                field=name[:40],
            )
