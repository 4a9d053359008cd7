from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryFile

import polars as pl

from core.steps import OnStep

BYTES_A_PIECE = 1 << 20
ROWS_A_STEP = 5000


def write_workbook(table: pl.DataFrame, comment: str, on_step: OnStep) -> Iterator[bytes]:
    """One sheet, in which text is always a text cell: never a formula, a link or a number."""
    from xlsxwriter import Workbook

    with TemporaryFile() as file:
        with Workbook(file, {"constant_memory": True, "use_zip64": table.height > 500_000}) as book:
            book.set_properties({"comments": comment})
            sheet = book.add_worksheet("qrels")
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, table.width - 1, 18)
            sheet.write_row(0, 0, table.columns, book.add_format({"bold": True}))
            for row, values in enumerate(table.iter_rows(), 1):
                if row % ROWS_A_STEP == 0:
                    on_step("Writing the rows", row, table.height)
                for column, value in enumerate(values):
                    if isinstance(value, int):
                        sheet.write_number(row, column, value)
                    elif value and value.startswith("<r>") and value.endswith("</r>"):
                        # XlsxWriter would take such a string for its own rich text markup.
                        sheet.write_rich_string(row, column, "<", "r", value[2:])
                    elif value:
                        sheet.write_string(row, column, value)
            on_step("Packing the workbook", 0, 0)
        file.seek(0)
        yield from iter(partial(file.read, BYTES_A_PIECE), b"")
