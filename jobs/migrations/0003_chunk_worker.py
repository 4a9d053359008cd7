from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0002_stable_task_names"),
    ]

    operations = [
        migrations.AddField(
            model_name="chunk",
            name="worker",
            field=models.CharField(blank=True, db_default="", max_length=32),
        ),
    ]
