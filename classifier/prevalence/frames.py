"""Where in the corpus the items lie that the work is meant to reach."""

import numpy as np
from django.db.models import F, Q
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact

from annotation.models import Project
from reliability.stats.samples import Frame, places


def read_frame(project: Project, which: Q, *, stride: int = 1) -> Frame | None:
    """Read these items, or one in every `stride` of them.

    A project without documents has no frame, since its items are served wholly at random.
    """
    if not project.documents.exists():
        return None
    items = project.items.filter(which, Exact(F("id") % stride, 0))
    rows = items.values_list("id", Coalesce("document", 0), "position", "vacancies")
    item, document, position, vacancies = np.fromiter(rows.iterator(5_000), (np.int64, 4)).T
    return Frame(item, places(item, document, position), vacancies > 0, stride)
