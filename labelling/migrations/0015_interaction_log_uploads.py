from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("labelling", "0014_dated_runs"),
    ]

    operations = [
        migrations.AlterField(
            model_name="upload",
            name="kind",
            field=models.CharField(
                choices=[
                    ("queries", "Queries"),
                    ("documents", "Documents"),
                    ("runs", "Runs"),
                    ("labels", "Labels"),
                    ("log", "Query log"),
                    ("clicks", "Log of interactions"),
                ],
                max_length=9,
            ),
        ),
    ]
