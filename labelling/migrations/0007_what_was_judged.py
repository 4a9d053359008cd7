import django.db.models.deletion
from hashlib import sha256
from typing import Any

from django.db import migrations, models
from django.db.models import Count, Exists, F, Max, OuterRef, Subquery
from django.db.models.functions import Coalesce, Greatest


def record_what_was_judged(apps: Any, schema_editor: Any) -> None:
    def rows(name: str) -> Any:
        return apps.get_model("labelling", name).objects.using(schema_editor.connection.alias)

    for project in rows("Project"):
        group_rubrics(rows, project)
        number_texts(rows, project)
    if schema_editor.connection.vendor == "postgresql":
        # PostgreSQL won't alter a table while checks of its foreign keys are put off.
        schema_editor.connection.check_constraints()


def group_rubrics(rows: Any, project: Any) -> None:
    """Labels counted across versions on one scale, so those versions share a meaning."""
    size = meaning = None
    for rubric in rows("Rubric").filter(project=project).order_by("version"):
        if len(rubric.grades) != size:
            size, meaning = len(rubric.grades), rubric.version
        rows("Rubric").filter(pk=rubric.pk).update(meaning=meaning)
    in_force = list(rows("Rubric").filter(project=project, meaning=meaning))
    if len(in_force) > 1:
        # The queue counted only the newest version's labels.
        labels = rows("Label").filter(
            pair=OuterRef("pair"),
            rubric__in=in_force,
            ended_at=None,
            grade__isnull=False,
            member__is_counted=True,
        )
        people = labels.values("pair").annotate(people=Count("member", distinct=True)).values("people")
        missing = Greatest(F("overlap") - Coalesce(Subquery(people), 0), 0)
        requests = rows("LabelRequest").filter(project=project, missing__gt=missing)
        requests.update(missing=missing, free=F("free") - F("missing") + missing)


def number_texts(rows: Any, project: Any) -> None:
    """Each document counted its own revisions, which judges' labels hold. They stay valid as the project's."""
    edited = rows("Document").filter(project=project, revision__gt=0)
    rows("Project").filter(pk=project.pk).update(revision=edited.aggregate(last=Max("revision"))["last"] or 0)
    for name, rest in (("EarlierText", {"project": project}), ("OutdatedText", {"for_people": True})):
        overwritten = (
            rows(name).model(document_id=pk, since=0, until=revision, **rest)
            for pk, revision in edited.values_list("pk", "revision")
        )
        rows(name).bulk_create(overwritten, batch_size=1000)
    today = Subquery(rows("Pair").filter(pk=OuterRef("pair")).values("document__revision"))
    for name in ("Label", "Ruling"):
        answers = rows(name).filter(pair__document__in=edited)
        text_changed = rows(name).filter(
            pair=OuterRef("pair"), ending="stale", ended_at__gte=OuterRef("created_at")
        )
        answers.filter(models.Q(ended_at=None) | ~Exists(text_changed)).update(revision=today)
    for gold in rows("Gold").filter(pair__document__in=edited).select_related("pair__document"):
        if gold.digest == sha256(gold.pair.document.body.encode()).hexdigest():
            rows("Gold").filter(pk=gold.pk).update(revision=gold.pair.document.revision)


class Migration(migrations.Migration):
    dependencies = [
        ("labelling", "0006_engine_credentials"),
    ]

    operations = [
        migrations.CreateModel(
            name="EarlierText",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("since", models.PositiveIntegerField()),
                ("until", models.PositiveIntegerField()),
                ("body", models.TextField(null=True)),
                ("decision", models.CharField(blank=True, max_length=9)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="OutdatedText",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("since", models.PositiveIntegerField()),
                ("until", models.PositiveIntegerField()),
                ("for_people", models.BooleanField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.RemoveConstraint(
            model_name="gold",
            name="one_gold_a_pair",
        ),
        migrations.RemoveConstraint(
            model_name="label",
            name="one_current_label",
        ),
        migrations.RemoveConstraint(
            model_name="ruling",
            name="one_current_ruling",
        ),
        migrations.RemoveIndex(
            model_name="document",
            name="document_edited",
        ),
        migrations.RemoveIndex(
            model_name="label",
            name="label_by_rubric",
        ),
        migrations.AddField(
            model_name="document",
            name="fetched_from",
            field=models.TextField(blank=True, db_default=""),
        ),
        migrations.AddField(
            model_name="gold",
            name="revision",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="label",
            name="revision",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="project",
            name="bears_on_relevance",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="project",
            name="earlier_shown_fields",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="project",
            name="revision",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="rubric",
            name="meaning",
            field=models.PositiveIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="rubric",
            name="repeats",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="ruling",
            name="revision",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddIndex(
            model_name="label",
            index=models.Index(
                fields=["rubric", "pair", "grade", "member", "ended_at", "revision"], name="label_by_rubric"
            ),
        ),
        migrations.AddConstraint(
            model_name="gold",
            constraint=models.UniqueConstraint(fields=("rubric", "pair", "revision"), name="one_gold_a_pair"),
        ),
        migrations.AddConstraint(
            model_name="label",
            constraint=models.UniqueConstraint(
                condition=models.Q(("ended_at", None)),
                fields=("pair", "member", "rubric", "revision"),
                name="one_current_label",
            ),
        ),
        migrations.AddConstraint(
            model_name="ruling",
            constraint=models.UniqueConstraint(
                condition=models.Q(("ended_at", None)),
                fields=("pair", "rubric", "revision"),
                name="one_current_ruling",
            ),
        ),
        migrations.AddField(
            model_name="earliertext",
            name="document",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="labelling.document",
            ),
        ),
        migrations.AddField(
            model_name="earliertext",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="earlier_texts",
                to="labelling.project",
            ),
        ),
        migrations.AddField(
            model_name="earliertext",
            name="query",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="labelling.query"
            ),
        ),
        migrations.AddField(
            model_name="outdatedtext",
            name="document",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="labelling.document",
            ),
        ),
        migrations.AddField(
            model_name="outdatedtext",
            name="query",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="labelling.query"
            ),
        ),
        migrations.AddIndex(
            model_name="earliertext",
            index=models.Index(fields=["project", "until"], name="earlier_text_by_revision"),
        ),
        migrations.AddConstraint(
            model_name="earliertext",
            constraint=models.CheckConstraint(
                condition=models.Q(("document", None), ("query", None), _connector="XOR"),
                name="earliertext_of_one_thing",
            ),
        ),
        migrations.AddConstraint(
            model_name="outdatedtext",
            constraint=models.CheckConstraint(
                condition=models.Q(("document", None), ("query", None), _connector="XOR"),
                name="outdatedtext_of_one_thing",
            ),
        ),
        migrations.RunPython(record_what_was_judged),
        migrations.RemoveField(
            model_name="document",
            name="revision",
        ),
        migrations.RemoveField(
            model_name="gold",
            name="digest",
        ),
    ]
