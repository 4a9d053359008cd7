import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("calibration", "0010_number_freezes"),
        ("jobs", "0003_chunk_worker"),
    ]

    operations = [
        migrations.AddField(
            model_name="calibration",
            name="job",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="jobs.job"
            ),
        ),
        migrations.AddField(
            model_name="calibration",
            name="last_run_for",
            field=models.JSONField(default=list),
        ),
        # Calibrations that exist keep the looks on which they have begun to spend their risk.
        migrations.AddField(
            model_name="calibration",
            name="look_plan",
            field=models.CharField(default="doubling", max_length=10),
        ),
        migrations.AlterField(
            model_name="calibration",
            name="look_plan",
            field=models.CharField(default="every_25", max_length=10),
        ),
        migrations.AddField(
            model_name="calibration",
            name="unread",
            field=models.BooleanField(default=False),
        ),
    ]
