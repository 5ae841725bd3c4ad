"""Which answers a project's leading figures rest on. See docs/dashboard.md."""

ENOUGH_BLIND_ITEMS = 50


def headline_basis(*, blind_done: int, imported: int, model_influenced: bool) -> str:
    """Return the name of the basis that a report leads with.

    Both counts are of items, and a blind one is done once it has two independent answers.

    A project is `model_influenced` once a model has shown a suggestion or ordered its items.

    >>> headline_basis(blind_done=20, imported=300, model_influenced=True)
    'imported'
    >>> headline_basis(blind_done=20, imported=20, model_influenced=False)
    'unassisted'
    """
    if blind_done < min(imported, ENOUGH_BLIND_ITEMS):
        return "imported"
    return "blind" if model_influenced else "unassisted"
