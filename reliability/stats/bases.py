"""Which answers a project's leading figures rest on. See docs/dashboard.md."""

ENOUGH_BLIND_ITEMS = 50


def headline_basis(*, blind_done: int, imported: int, steered: bool) -> str:
    """Both counts are of items, and a blind one is done once it has two independent answers.

    A project is `steered` once a model has shown a suggestion or ordered its items.

    >>> headline_basis(blind_done=20, imported=300, steered=True)
    'imported'
    >>> headline_basis(blind_done=20, imported=20, steered=False)
    'unassisted'
    """
    if blind_done < min(imported, ENOUGH_BLIND_ITEMS):
        return "imported"
    return "blind" if steered else "unassisted"
