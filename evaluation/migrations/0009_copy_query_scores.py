import io
import zlib
from typing import Any

import orjson
import polars as pl
from django.db import migrations


def copy_query_scores(apps: Any, schema_editor: Any) -> None:
    """Each saved report holds its scores for each query, among much else that is slow to read."""
    evaluations = apps.get_model("evaluation", "Evaluation").objects.using(schema_editor.connection.alias)
    for pk in list(evaluations.values_list("pk", flat=True)):
        report = orjson.loads(zlib.decompress(evaluations.values_list("packed_report", flat=True).get(pk=pk)))
        rows = [
            (name, query, score)
            for name, system in report["systems"].items()
            for query, score in system["per_query"][report["metric"]].items()
        ]
        file = io.BytesIO()
        schema = {"system": pl.String, "query": pl.String, "score": pl.Float64}
        pl.DataFrame(rows, schema, orient="row").write_parquet(file)
        evaluations.filter(pk=pk).update(query_scores=file.getvalue())


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0008_query_pages_and_links")]

    operations = [migrations.RunPython(copy_query_scores)]
