"""What the pages and API of every feature share: paging, validation and downloads."""

import re
from typing import Any

from django.http import HttpRequest
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme
from rest_framework.exceptions import NotFound
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import Cursor, CursorPagination
from rest_framework.request import Request
from rest_framework.serializers import BaseSerializer

MAX_ID = 2**63 - 1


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


def valid_data(serializer: type[BaseSerializer[Any]], request: Request) -> dict[str, Any]:
    bound = serializer(data=request.query_params if request.method == "GET" else request.data)
    bound.is_valid(raise_exception=True)
    return dict(bound.validated_data)


class NewestFirst(Pagination):
    ordering = "-pk"


class AnyAccept(DefaultContentNegotiation):
    """The file's type follows from `format`, and errors are JSON, whatever the client accepts."""

    def get_accept_list(self, request: Request) -> list[str]:
        return ["*/*"]


def attachment_headers(name: str) -> dict[str, str | None]:
    return {"Content-Disposition": content_disposition_header(True, name)}


def previous_page(request: HttpRequest) -> str | None:
    """Returns the address that the browser came from, if it is one of this server's."""
    address = request.headers.get("Referer", "")
    return address if url_has_allowed_host_and_scheme(address, {request.get_host()}) else None
