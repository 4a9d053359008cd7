from typing import Any

from django.db import migrations, models


def keep_limits_of_frozen_judges(apps: Any, schema_editor: Any) -> None:
    fingerprints = apps.get_model("calibration", "Fingerprint").objects
    fingerprints.filter(freezes__isnull=False).update(fixed_reply_limit=True)


class Migration(migrations.Migration):
    dependencies = [("calibration", "0005_pairs_leaving")]

    operations = [
        migrations.AddField("ledger", "workers", models.JSONField(default=dict)),
        migrations.AddField("fingerprint", "fixed_reply_limit", models.BooleanField(default=False)),
        migrations.RunPython(keep_limits_of_frozen_judges, migrations.RunPython.noop),
    ]
