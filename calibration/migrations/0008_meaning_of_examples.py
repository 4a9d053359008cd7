from typing import Any

from django.db import migrations


def record_meanings(apps: Any, schema_editor: Any) -> None:
    """An example was graded under the rubric of the day on which a version of its judge first had it.

    A judge that was frozen with it keeps it under that freeze's rubric.
    """
    first_graded: dict[tuple[Any, ...], int] = {}
    rubrics = apps.get_model("labelling", "Rubric").objects.order_by("version")
    for judge in apps.get_model("calibration", "Judge").objects.order_by("version"):
        then = rubrics.filter(project=judge.project_id, created_at__lte=judge.created_at).last()
        frozen = judge.fingerprints.filter(freezes__isnull=False).order_by("pk").last()
        for example in judge.examples:
            key = (judge.project_id, judge.name, example["pair"], example["grade"])
            meaning = first_graded.setdefault(key, then.meaning if then else 1)
            if (meaning := frozen.rubric.meaning if frozen else meaning) > 1:
                example["meaning"] = meaning
        judge.save(update_fields=["examples"])


class Migration(migrations.Migration):
    dependencies = [("calibration", "0007_permanent_suspensions"), ("labelling", "0007_what_was_judged")]

    operations = [migrations.RunPython(record_meanings, migrations.RunPython.noop)]
