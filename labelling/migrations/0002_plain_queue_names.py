"""Renames a model and four fields in Python. Their table and columns stay as they are."""

from typing import Any

from django.db import migrations, models


def rename_field(model: str, old: str, new: str, field: Any) -> list[Any]:
    return [migrations.RenameField(model, old, new), migrations.AlterField(model, new, field)]


class Migration(migrations.Migration):
    dependencies = [("labelling", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterModelTable("desk", "labelling_desk"),
                migrations.RenameModel("Desk", "MemberQueueState"),
                migrations.AlterField(
                    "memberqueuestate",
                    "member",
                    models.OneToOneField(
                        "labelling.member",
                        models.CASCADE,
                        primary_key=True,
                        related_name="queue_state",
                        serialize=False,
                    ),
                ),
                *rename_field(
                    "memberqueuestate",
                    "given",
                    "pairs_assigned",
                    models.BigIntegerField(db_column="given", default=0),
                ),
                *rename_field(
                    "queue", "turn", "version", models.BigIntegerField(db_column="turn", db_default=0)
                ),
                migrations.RemoveIndex("labelrequest", "request_in_order"),
                *rename_field("labelrequest", "lane", "priority", models.SmallIntegerField(db_column="lane")),
                *rename_field(
                    "labelrequest", "turn", "reopened_in", models.BigIntegerField(db_column="turn")
                ),
                migrations.AddIndex(
                    "labelrequest",
                    models.Index(
                        fields=["project", "priority", "reopened_in", "place", "pair", "free"],
                        condition=models.Q(free__gt=0),
                        name="request_in_order",
                    ),
                ),
            ]
        )
    ]
