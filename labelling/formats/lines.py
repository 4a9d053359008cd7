import polars as pl

from labelling.formats.columns import LINE


def numbered_lines(first_line: int, block: str) -> pl.DataFrame:
    """Splits text into `LINE, line`.

    An empty line goes first, or polars would take a leading `x^` for zlib's mark.
    """
    return pl.read_lines(f"\n{block}".encode(), row_index_name=LINE, row_index_offset=first_line - 1).slice(1)
