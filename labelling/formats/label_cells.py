"""Finds the labels in a table, which has either a row for each label or a column for each rater."""

import re

import polars as pl

from labelling.formats.cells import same_words, spelt_one_way, trimmed
from labelling.formats.columns import Columns, plain
from labelling.formats.grades import CANT_TELL
from labelling.formats.options import quoted
from labelling.formats.pair_table import PairTable

GRADE_WORDS = re.compile("grade|rating|label|relevan|judg|rater|annotator|assessor")
MODEL_SOURCES = ["judge", "model", "llm", "ai"]
MODEL_RATER = r"(?i)(^|[^a-z])(llm|(chat)?gpt|ai[ _-]?(judge|rating|grade|label))"


def label_cells(pairs: PairTable) -> pl.DataFrame:
    """Returns `query, document, line, rater, value, by_model`.

    A rater that the file doesn't name is blank.
    """
    table, columns = pairs.table, pairs.columns
    raters = list(dict.fromkeys(columns.named(name, "raters") for name in columns.options.raters))
    columns.taken.update(raters)
    if raters:
        labels = pl.concat(
            pairs.pairs.with_columns(
                rater=pl.lit(name), value=trimmed(table, name), by_model=_by_model(pairs)
            )
            for name in raters
        )
    else:
        rater = spelt_one_way(trimmed(table, columns.find("rater")), same_words)
        grades = _grade_column(columns)
        value = trimmed(table, grades)
        if "unrateable" in columns.names:
            value = value.set(table["unrateable"].str.to_lowercase() == "true", CANT_TELL)
        labels = pairs.pairs.with_columns(
            rater=rater, value=value, by_model=_by_model(pairs) | bool(re.search(MODEL_RATER, grades))
        )
    names = labels["rater"].unique()
    models = names.filter(names.str.contains(MODEL_RATER))
    return labels.with_columns(pl.col("by_model") | pl.col("rater").is_in(models.implode()))


def _by_model(pairs: PairTable) -> pl.Series:
    """Finds the grades that came from a model, which qrelgate's own exports record."""
    source = next((name for name in pairs.columns.names if plain(name) in ("source", "madeby")), None)
    return trimmed(pairs.table, source).str.to_lowercase().is_in(MODEL_SOURCES)


def _grade_column(columns: Columns) -> str:
    if "grade" in columns.chosen:
        return columns.chosen["grade"]
    exact = [name for name in columns.left if plain(name) == "grade"]
    if len(exact) == 1 and not any(re.search(r"grade.|.grade$", plain(name)) for name in columns.left):
        columns.taken.add(exact[0])
        return exact[0]
    likely = [
        name
        for name in columns.left
        if GRADE_WORDS.search(plain(name))
        and not re.search("(later|name|raters|edat|date|time)$", plain(name))
    ]
    if len(likely) == 1 and not re.search("rater|annotator|assessor", plain(likely[0])):
        columns.taken.add(likely[0])
        return likely[0]
    if not likely and (score := columns.find("grade", "score")):
        return score
    doubt = (
        f"Each of {quoted(*likely)} could hold a rater's grades."
        if likely
        else f"None of the columns {quoted(*columns.names)} is known to hold grades."
    )
    raise columns.doubt(doubt, "raters")
