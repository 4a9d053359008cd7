"""The folder that holds `templates/` and `static/`: `qrelgate/` in a wheel, and its parent in a checkout."""

from pathlib import Path

_ROOT = Path(__file__).resolve().parents[1]
ASSETS = _ROOT / "qrelgate" if (_ROOT / "qrelgate/templates").is_dir() else _ROOT
