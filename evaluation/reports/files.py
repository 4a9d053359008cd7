"""The files that a report can be saved as."""

from pathlib import Path
from typing import Any

import orjson

from evaluation.reports.html import render_html
from evaluation.reports.markdown import render_markdown

FILES = {
    "html": ("report.html", "text/html; charset=utf-8"),
    "markdown": ("report.md", "text/markdown; charset=utf-8"),
    "json": ("report.json", "application/json"),
}


def render_file(kind: str, report: dict[str, Any], *, assets: Path, title: str = "") -> bytes:
    if kind == "json":
        return orjson.dumps(report, option=orjson.OPT_APPEND_NEWLINE)
    text = render_html(report, assets=assets, title=title) if kind == "html" else render_markdown(report)
    return text.encode()
