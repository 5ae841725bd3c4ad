"""Without a codebook, a file's own labels say which of its cells are one label typed two ways."""

import re

from annotation.codebook import NONE_APPLIES, SEPARATOR, fold
from annotation.formats.files.column import Column
from annotation.formats.headers import listing
from annotation.formats.layouts.cells import is_list, is_number, listed_names, loose, split_labels

_LOGICAL = {"true": "1", "false": "0"}


def one_spelling_each(column: Column, notices: list[str]) -> Column:
    """Read `Wealth.` as `Wealth`, and `Wealth, Power` as both, if the file has those alone."""
    names = sorted({name for cell in column.filled for name in split_labels(cell)})
    usual: dict[str, str] = {}
    for name in sorted(names, key=lambda name: (len(name), "_" in name)):
        usual.setdefault(_key(name), name)

    has_lists = any(is_list(name) and len(listed_names(name)) > 1 for name in names)

    def respell(name: str) -> str:
        parts = listed_names(name)
        # `[unclear]` among plain words is a label, and `[price]` among lists is a list.
        is_python_list = is_list(name) and (has_lists or not parts or name[1] in "'\"")
        if is_python_list or (len(parts) > 1 and all(_key(part) in usual for part in parts)):
            return SEPARATOR.join(usual.get(_key(part), part) for part in parts) or NONE_APPLIES
        return usual[_key(name)]

    changes = {name: new for name in names if fold(new := respell(name)) != fold(name)}
    if not changes:
        return column
    notices.append(
        f"Read as other ways to write the file's labels: {listing(list(changes), 10)}; "
        "a codebook keeps labels apart."
    )
    return column.map(
        lambda cell: SEPARATOR.join(changes.get(name, name) for name in split_labels(cell))
    )


def _key(name: str) -> str:
    key = fold(loose(name))
    if is_number(key):
        return re.sub(r"^0+(?=\d)", "", key)
    return _LOGICAL.get(key, key)
