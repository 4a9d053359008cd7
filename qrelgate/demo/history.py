"""The demo's earlier weeks. Every result in them is one that today's systems give, so none is a hole."""

import datetime as dt

import polars as pl
from django.utils import timezone

from evaluation.trends.actions import add_note
from labelling.changes.models import ChangeKind
from labelling.changes.recording import record_change
from labelling.corpus.frames import run_frame
from labelling.corpus.runs import stage_run
from labelling.projects.models import Project
from qrelgate.demo.shop import Shop

WEEKS = 5
# By system and weeks ago: the departments in which it began to differ from `keywords`, and a note of that.
ROLLED_OUT = {
    ("synonyms", 3): ({"Camping", "Footwear"}, "New synonyms for camping and footwear"),
    ("synonyms", 1): ({"Clothing", "Carrying", "Lighting"}, "New synonyms for the other departments"),
    ("bargains", 2): (
        {"Camping", "Footwear", "Clothing", "Carrying", "Lighting"},
        "A boost for low prices, which at first put the cheapest on top",
    ),
}
# The week in which a system's results were sorted by price alone.
SORTED_BY_PRICE = ("bargains", 2)


def add_history(project: Project, shop: Shop) -> None:
    """Gives each system a run for each earlier week, and notes what changed when."""
    today, results = timezone.localdate(), {run.name: run_frame(run) for run in project.runs.all()}
    changed: dict[str, list[str]] = {name: [] for name in results}
    prices = {product.key: float(product.fields["price"][1:]) for product in shop.products}
    for weeks_ago in range(WEEKS, 0, -1):
        date = today - dt.timedelta(weeks=weeks_ago)
        with record_change(project=project, kind=ChangeKind.RUNS) as draft:
            for name, own in results.items():
                if step := ROLLED_OUT.get((name, weeks_ago)):
                    changed[name] += [query.key for query in shop.queries if query.department in step[0]]
                    add_note(project=project, text=step[1], date=date)
                differs = pl.col("query").is_in(pl.Series(changed[name], dtype=pl.String).implode())
                frame = pl.concat([own.filter(differs), results["keywords"].filter(~differs)])
                if (name, weeks_ago) == SORTED_BY_PRICE:
                    price = pl.col("document").replace_strict(prices)
                    frame = frame.with_columns(rank=price.rank("ordinal").over("query").cast(pl.Int32))
                stage_run(draft, name=name, frame=frame, source={}, date=date)
            draft.publish(f"Stored the runs of {date}.")
