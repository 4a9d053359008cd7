from typing import Any

from django.db import migrations, models


def number_freezes(apps: Any, schema_editor: Any) -> None:
    """Each keeps the number that its certificates and links have."""
    apps.get_model("calibration", "Freeze").objects.update(number=models.F("pk"))


class Migration(migrations.Migration):
    dependencies = [("calibration", "0009_fitted_judges")]

    operations = [
        migrations.AddField(
            "freeze", "number", models.PositiveIntegerField(default=0, editable=False), preserve_default=False
        ),
        migrations.RunPython(number_freezes, migrations.RunPython.noop),
        migrations.AddConstraint(
            "freeze", models.UniqueConstraint(fields=("project", "number"), name="one_freeze_a_number")
        ),
    ]
