from typing import Any

from django.db import migrations, models


def key() -> Any:
    return models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


def project(**options: Any) -> Any:
    return models.ForeignKey(on_delete=models.CASCADE, to="labelling.project", **options)


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0002_spot_check_gains")]

    operations = [
        migrations.DeleteModel("RankingCheck"),
        migrations.CreateModel(
            "RankingCheck",
            [
                ("id", key()),
                ("number", models.PositiveIntegerField(editable=False)),
                ("question", models.JSONField(default=dict)),
                ("waits_for", models.JSONField(null=True)),
                ("project", project(related_name="ranking_checks")),
                (
                    "record",
                    models.OneToOneField(
                        on_delete=models.CASCADE, related_name="+", to="calibration.freezecheck"
                    ),
                ),
            ],
            options={"ordering": ["-pk"], "abstract": False},
        ),
        migrations.CreateModel(
            "LastNumber",
            [
                ("id", key()),
                ("kind", models.CharField(max_length=30)),
                ("number", models.PositiveIntegerField(default=0)),
                ("project", project(db_index=False, related_name="+")),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("project", "kind"), name="one_last_number_a_kind")
                ]
            },
        ),
        *(
            migrations.AddField(
                kind, "number", models.PositiveIntegerField(default=0, editable=False), preserve_default=False
            )
            for kind in ("evaluation", "spotcheck", "sidebyside")
        ),
        migrations.AddField("evaluation", "asked", models.JSONField(default=dict)),
        migrations.AddField("evaluation", "inputs", models.JSONField(null=True)),
        migrations.AddField("evaluation", "system", models.CharField(blank=True, max_length=200)),
        migrations.AddField("evaluation", "direction", models.CharField(blank=True, max_length=7)),
        migrations.RemoveField("sidebyside", "sentence"),
    ]
