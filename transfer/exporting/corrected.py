"""The table of one label, corrected for a model's errors. See docs/trusting-a-model.md."""

from collections.abc import Iterator

import numpy as np

from annotation.models import Project
from classifier.prevalence.corrected import CorrectedLabel
from transfer.exporting.analysis import Analysis, Names, item_variables, metadata_variables
from transfer.exporting.columns import ITEM_COLUMNS
from transfer.exporting.labels import item_pieces
from transfer.exporting.sheets import Metadata, Row
from transfer.exporting.variables import Variable

_TITLES = {
    "predicted": "1 if the model gave the label",
    "human": "The share of the item's independent answers that gave the label",
    "checked": "1 if people's answers count for the item",
    "chance": "The item's chance of being checked",
    "corrected": "The model's label, corrected for its errors",
    "cluster": "The unit for clustered standard errors",
    "applies": "Whether the question applies, corrected for the model's errors",
}
_WHOLE_NUMBERS = ("predicted", "checked", "cluster")
_DOCUMENT = ITEM_COLUMNS.index("document")


def corrected_table(project: Project, found: CorrectedLabel) -> Analysis:
    """Return a row for each item that has been corrected, with its target, date and metadata."""
    checked = ~np.isnan(found.human)
    numbers = (found.predicted, found.human, checked, found.chance, found.corrected, found.cluster)
    columns = {
        name: column.astype(int) if name in _WHOLE_NUMBERS else column
        for name, column in zip(_TITLES, (*numbers, found.applies), strict=True)
        if column is not None
    }
    names, metadata = Names(), Metadata.of(project)
    variables = [Variable(names.take(name), f"The item's {name}") for name in ("item", "document")]
    variables += [Variable(names.take(n), _TITLES[n], "number", {}, "scale") for n in columns]
    about = item_variables(project, names, only=("target", "date"))

    def rows() -> Iterator[Row]:
        for items in item_pieces(project):
            # Items may have been loaded since the labels were corrected.
            ids = np.array([id for id, *_ in items])
            at = np.searchsorted(found.item, ids[ids <= found.item[-1]])
            figures = zip(*(column[at].tolist() for column in columns.values()), strict=True)
            for (_, *cells, stored), own in zip(items, figures, strict=False):
                yield (
                    *(cells[0], cells[_DOCUMENT]),
                    *(None if number != number else number for number in own),
                    *(cells[place] for place in about),
                    *metadata.cells(stored),
                )

    return Analysis([*variables, *about.values(), *metadata_variables(metadata, names)], rows())
