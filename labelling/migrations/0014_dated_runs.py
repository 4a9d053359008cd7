from typing import Any

import django.utils.timezone
from django.db import migrations, models
from django.db.models.functions import TruncDate


def date_stored_runs(apps: Any, schema_editor: Any) -> None:
    apps.get_model("labelling", "Run").objects.update(date=TruncDate("created_at"))


class Migration(migrations.Migration):
    dependencies = [
        ("labelling", "0013_viewer_role"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="date",
            field=models.DateField(default=django.utils.timezone.localdate),
        ),
        migrations.AddField(
            model_name="run",
            name="revision",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.RunPython(date_stored_runs, migrations.RunPython.noop),
    ]
