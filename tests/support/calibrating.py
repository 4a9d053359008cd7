"""Takes a project through a calibration, with simulated raters, as far as a verdict."""

import random

from calibration.gate.actions import run_calibration
from calibration.judges.actions import create_recorded_judge
from labelling.annotating.models import Label
from labelling.pool.actions import build_pool
from labelling.pool.models import Pair, Part
from loading.uploads.actions import load_files
from tests.support.builders import make_labels, make_project


def keys_of(pair):
    return pair.query.key, pair.document.key


def seed_draws(project, seed=1):
    """Replaces the pool's random order, and the practice set that follows from it, with a repeatable one."""
    order = random.Random(seed)
    pairs = list(project.pairs.order_by("query__key", "document__key"))
    practice = sum(pair.part == Part.PRACTICE for pair in pairs)
    for pair in pairs:
        pair.draw = order.getrandbits(62)
    for place, pair in enumerate(sorted(pairs, key=lambda pair: -pair.draw)):
        pair.part = Part.PRACTICE if place < practice else Part.OPEN
    Pair.objects.bulk_update(pairs, ["draw", "part"], batch_size=200)


def load_generated(data, folder, slug="shop"):
    """A project that has loaded and pooled all of some generated data, with no labels."""
    project, folder = (
        make_project(slug, {2: "binary", 3: "0-2", 4: "0-3", 6: "0-5"}[data.grades]),
        data.write(folder),
    )
    files = {"queries": ["queries.tsv"], "documents": ["documents.tsv"], "runs": ["old.run", "new.run"]}
    for kind, names in files.items():
        load_files(project=project, kind=kind, paths=[folder / name for name in names])
    build_pool(project=project, depth=len(data.truth) // len(data.queries))
    seed_draws(project)
    return project


def calibrate_fully(judge, people):
    """`people` maps names to functions that grade a pair. They label what the calibration waits for."""
    project = judge.project
    while (status := run_calibration(judge=judge)).progress and status.progress.waiting:
        waiting = project.pairs.filter(pk__in=[row.drawn.pair_id for row in status.progress.waiting])
        given = 0
        for name, grade in people.items():
            member, _ = project.members.get_or_create(name=name)
            done = Label.objects.standing().filter(member=member).values("pair")
            pairs = waiting.exclude(pk__in=done).select_related("query", "document")
            given += len(make_labels(member, {pair: grade(pair) for pair in pairs}))
        if not given:
            break
    return status


def people_of(data):
    """The raters of some generated data, as `calibrate_fully` takes them."""
    return {name: lambda pair, given=given: given[keys_of(pair)] for name, given in data.raters.items()}


def simulated(name, slips=0.25):
    """A rater for `make_pool`'s pairs. All share one truth, and each slips a grade now and then."""

    def grade(pair):
        truth, chance = random.Random(pair.document.key).randrange(4), random.Random(name + pair.document.key)
        return min(max(truth + chance.choice((-1, 1)), 0), 3) if chance.random() < slips else truth

    return grade


def guessing(name):
    return lambda pair: random.Random(name + pair.document.key).randrange(4)


TEAM = {name: simulated(name) for name in ("ana", "ben")}


def recorded_judge(project, name, grade):
    """`grade` is a function of the pair. Where it gives None, the judge has no answer."""
    import polars as pl

    rows = [(*keys_of(pair), grade(pair)) for pair in project.pairs.select_related("query", "document")]
    frame = pl.DataFrame(
        rows, schema={"query": pl.String, "document": pl.String, "grade": pl.Int64}, orient="row"
    )
    return create_recorded_judge(project=project, name=name, frame=frame)


def true_grade(pair):
    """The grade that `simulated` raters slip from."""
    return random.Random(pair.document.key).randrange(4)
