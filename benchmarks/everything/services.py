"""A search engine and a model that answer at once, so that only our own time is measured."""

import json
import zlib
from typing import Any

from tests.support.full_project.names import RESULTS_FETCHED


def reply(request: Any) -> dict[str, Any]:
    number = zlib.crc32(json.dumps(request.body).encode())
    if request.path.endswith("/_search"):
        hits = [{"_id": f"e{number}-{n}", "_source": {"title": f"tent {n}"}} for n in range(RESULTS_FETCHED)]
        return {"hits": {"hits": hits}}
    written = json.dumps({"need": "A tent.", "query": f"tent {number}"})
    return {"model": "any", "choices": [{"message": {"content": written}, "finish_reason": "stop"}]}
