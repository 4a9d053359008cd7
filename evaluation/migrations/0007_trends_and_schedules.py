import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluation", "0006_sent_runs"),
        ("jobs", "0003_chunk_worker"),
        ("labelling", "0014_dated_runs"),
    ]

    operations = [
        migrations.AddField(
            model_name="evaluation",
            name="query_set",
            field=models.CharField(blank=True, db_default="", max_length=60),
        ),
        migrations.CreateModel(
            name="NamedQuerySet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.SlugField(db_index=False, max_length=60)),
                ("query_ids", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="named_sets",
                        to="labelling.project",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Schedule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.SlugField(db_index=False, max_length=60)),
                (
                    "every",
                    models.CharField(
                        choices=[
                            ("day", "Every day"),
                            ("monday", "Every Monday"),
                            ("tuesday", "Every Tuesday"),
                            ("wednesday", "Every Wednesday"),
                            ("thursday", "Every Thursday"),
                            ("friday", "Every Friday"),
                            ("saturday", "Every Saturday"),
                            ("sunday", "Every Sunday"),
                        ],
                        max_length=9,
                    ),
                ),
                ("at", models.TimeField()),
                ("depth", models.PositiveIntegerField()),
                ("metric", models.CharField(max_length=120)),
                ("limits", models.JSONField()),
                ("next_due", models.DateTimeField(db_index=True, null=True)),
                (
                    "engine",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="schedules",
                        to="labelling.engine",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="schedules",
                        to="labelling.project",
                    ),
                ),
                (
                    "query_set",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="schedules",
                        to="evaluation.namedqueryset",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="ScheduledRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("due", models.DateTimeField()),
                ("settled", models.BooleanField(default=False)),
                (
                    "evaluation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="evaluation.evaluation",
                    ),
                ),
                (
                    "fetch_job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
                (
                    "labelling_job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="labelling.run",
                    ),
                ),
                (
                    "schedule",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="times",
                        to="evaluation.schedule",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="TrendNote",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("date", models.DateField()),
                ("text", models.CharField(max_length=200)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trend_notes",
                        to="labelling.project",
                    ),
                ),
            ],
            options={
                "ordering": ["date", "pk"],
            },
        ),
        migrations.CreateModel(
            name="TrendScores",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("metric", models.CharField(max_length=120)),
                ("inputs", models.JSONField(null=True)),
                ("checksums", models.JSONField(default=dict)),
                ("scores", models.BinaryField(default=b"")),
                ("changes", models.JSONField(default=dict)),
                ("checked", models.JSONField(null=True)),
                ("opened_on", models.DateField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trend_scores",
                        to="labelling.project",
                    ),
                ),
                (
                    "query_set",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="evaluation.namedqueryset",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="namedqueryset",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_query_set_a_name"),
        ),
        migrations.AddConstraint(
            model_name="schedule",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_schedule_a_name"),
        ),
        migrations.AddConstraint(
            model_name="scheduledrun",
            constraint=models.UniqueConstraint(fields=("schedule", "due"), name="once_for_each_time_due"),
        ),
        migrations.AddConstraint(
            model_name="trendscores",
            constraint=models.UniqueConstraint(
                fields=("project", "metric", "query_set"), name="one_trend_a_set"
            ),
        ),
        migrations.AddConstraint(
            model_name="trendscores",
            constraint=models.UniqueConstraint(
                condition=models.Q(("query_set", None)),
                fields=("project", "metric"),
                name="one_trend_a_metric",
            ),
        ),
    ]
