from rest_framework.pagination import CursorPagination


class Pages(CursorPagination):
    """Pages by id, so that the millionth row is as quick to reach as the first."""

    ordering = "id"
    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 1_000


class NewestFirst(Pages):
    ordering = "-id"
