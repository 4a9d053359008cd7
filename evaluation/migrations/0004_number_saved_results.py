import zlib
from typing import Any

import orjson
from django.db import migrations
from django.db.models import F, Max

NUMBERED = ("Evaluation", "SpotCheck", "SideBySide", "RankingCheck")


def number_saved_results(apps: Any, schema_editor: Any) -> None:
    """Each keeps the number in its links, and its project counts on from the highest."""
    ranking_checks = apps.get_model("evaluation", "RankingCheck").objects
    for record in apps.get_model("calibration", "FreezeCheck").objects.filter(kind="ranking").order_by("pk"):
        ranking_checks.create(project_id=record.freeze.project_id, record=record, number=record.pk)
    for kind in NUMBERED:
        saved = apps.get_model("evaluation", kind).objects.order_by()
        saved.filter(number=0).update(number=F("pk"))
        for project, last in saved.values_list("project").annotate(Max("number")):
            apps.get_model("evaluation", "LastNumber").objects.create(
                project_id=project, kind=kind, number=last
            )


def read_saved_reports(apps: Any, schema_editor: Any) -> None:
    """A threshold that equals the rubric's of the time is taken to have come from the rubric."""
    evaluations = apps.get_model("evaluation", "Evaluation").objects
    for saved in evaluations.only("project", "created_at", "packed_summary", "tone").iterator(10):
        report = orjson.loads(zlib.decompress(saved.packed_summary))
        rubric = saved.project.rubrics.filter(created_at__lte=saved.created_at).order_by("version").last()
        if rubric is None or report["options"]["relevant_from"] == rubric.relevant_from:
            report["options"]["relevant_from"] = None
        evaluations.filter(pk=saved.pk).update(
            asked=report["options"],
            system=report["verdict"]["system"],
            direction={"good": "better", "bad": "worse"}.get(saved.tone, "unclear"),
        )


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0003_numbers_and_inputs")]

    operations = [migrations.RunPython(number_saved_results), migrations.RunPython(read_saved_reports)]
