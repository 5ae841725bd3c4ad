"""The passages of a label as a table, with their context and their items' metadata."""

from collections.abc import Iterator
from itertools import islice

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotation import audit
from annotation.answers.exposure import reveal_all
from annotation.db import sql
from annotation.formats.files.formulas import BYTE_ORDER_MARK, csv_text
from annotation.models import Item
from annotation.passages.quotations import Quotations

# Recording each item as seen takes time, so a larger download is recorded as an export is.
MAX_ITEMS_RECORDED = 2_000
_AT_A_TIME = 1_000
# By heading. `passage` is not called `text`, which in a table of passages is the whole item's.
_COLUMNS = {
    **{"item": "key", "label": "label", "before": "before", "passage": "text", "after": "after"},
    **{name: name for name in ("note", "start", "end", "document", "target", "date")},
}


def download(found: Quotations) -> StreamingHttpResponse:
    """Return the passages as CSV. The member has then seen their items' answers."""
    member, item_ids = found.member, found.item_ids()
    if len(item_ids) > MAX_ITEMS_RECORDED and found.whose != member.pk:
        reveal_all(member)
    else:
        found.record_as_seen(item_ids)
    name = f"{found.project.slug}-passages.csv"
    audit.record(found.project, "download", f"Downloaded {name}", by=member)
    response = StreamingHttpResponse(_lines(found, item_ids), "text/csv; charset=utf-8")
    response["Content-Disposition"] = str(content_disposition_header(True, name))
    return response


def _lines(found: Quotations, item_ids: list[int]) -> Iterator[bytes]:
    keys = _metadata_keys(item_ids)
    headings = [f"{key} (metadata)" if key in _COLUMNS else key for key in keys]
    yield (BYTE_ORDER_MARK + csv_text([[*_COLUMNS, *headings]])).encode()
    remaining = iter(found)
    while some := list(islice(remaining, _AT_A_TIME)):
        rows = (
            [*map(one.get, _COLUMNS.values()), *map((one["metadata"] or {}).get, keys)]
            for one in found.in_context(some)
        )
        yield csv_text(rows).encode()


def _metadata_keys(item_ids: list[int]) -> list[str]:
    keys: set[str] = set()
    for some in sql.batches(item_ids):
        items = Item.objects.filter(id__in=sql.listed(some), metadata__isnull=False)
        keys.update(*(one or () for one in items.values_list("metadata", flat=True)))
    return sorted(keys)
