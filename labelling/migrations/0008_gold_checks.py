from typing import Any

import django.utils.timezone
from django.db import migrations, models


def review_gold(apps: Any, schema_editor: Any) -> None:
    """Finds whose agreed labels made each gold pair, and takes training pairs off the queue."""

    def rows(model: str) -> Any:
        return apps.get_model("labelling", model).objects.using(schema_editor.connection.alias)

    for gold in rows("Gold").select_related("rubric"):
        on_pair = {"pair": gold.pair_id, "rubric": gold.rubric_id, "ended_at": None}
        checked = rows("Reservation").filter(gold=gold).values("member")
        agreeing = rows("Label").filter(**on_pair, grade=gold.grade).exclude(member__in=checked)
        members = list(agreeing.values_list("member", flat=True))
        if len(members) > 1 and not rows("Ruling").filter(**on_pair).exists():
            gold.agreed_by.set(members)
        newer = rows("Rubric").filter(project=gold.rubric.project_id, version__gt=gold.rubric.version)
        if gold.training and not newer.exists():
            rows("LabelRequest").filter(pair=gold.pair_id).update(missing=0, free=0)


class Migration(migrations.Migration):
    dependencies = [("labelling", "0007_what_was_judged")]

    operations = [
        migrations.AddField(
            "member", "failing_changed_at", models.DateTimeField(default=django.utils.timezone.now)
        ),
        migrations.AddField(
            "gold", "agreed_by", models.ManyToManyField(related_name="agreed_gold", to="labelling.member")
        ),
        migrations.RunPython(review_gold),
    ]
