from typing import Any

from django.db import migrations, models


def copy_failing(apps: Any, schema_editor: Any) -> None:
    members = apps.get_model("labelling", "Member").objects.using(schema_editor.connection.alias)
    members.filter(queue_state__failing=True).update(failing=True)


class Migration(migrations.Migration):
    dependencies = [("labelling", "0002_plain_queue_names")]

    operations = [
        migrations.AddField("member", "failing", models.BooleanField(db_default=False, default=False)),
        migrations.AddField("member", "vouched_for", models.BooleanField(db_default=False, default=False)),
        migrations.AddField(
            "member",
            "is_counted",
            models.GeneratedField(
                db_persist=True,
                expression=models.Q(set_aside_at=None)  # type: ignore[arg-type]
                & (models.Q(failing=False) | models.Q(vouched_for=True)),
                output_field=models.BooleanField(),
            ),
        ),
        migrations.RunPython(copy_failing),
        migrations.RemoveField("memberqueuestate", "failing"),
    ]
