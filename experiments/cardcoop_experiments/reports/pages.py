"""Self-contained HTML pages."""

import base64
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from cardcoop_experiments.reports import wording
from cardcoop_experiments.store.records import Record


def page(template: str, run: Record, **content: Any) -> str:
    pages = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    pages.filters["png"] = lambda image: "data:image/png;base64," + base64.b64encode(image).decode()
    return pages.get_template(template).render(run=run, say=wording, **content)
