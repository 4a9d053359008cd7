import re

from rest_framework.exceptions import NotFound
from rest_framework.pagination import Cursor, CursorPagination
from rest_framework.request import Request


class Pagination(CursorPagination):
    """Pages by cursor, so that the last page of a million rows is as quick as the first."""

    ordering = "pk"
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000

    def decode_cursor(self, request: Request) -> Cursor | None:
        cursor = super().decode_cursor(request)
        possible = r"[0-9]{1,18}" if "pk" in self.ordering[0] else r"[^\0]*"
        if cursor and cursor.position is not None and not re.fullmatch(possible, str(cursor.position)):
            raise NotFound(self.invalid_cursor_message)
        return cursor
