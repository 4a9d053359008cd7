from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0004_number_saved_results")]

    operations = [
        migrations.AddConstraint(
            kind, models.UniqueConstraint(fields=("project", "number"), name=f"one_{kind}_a_number")
        )
        for kind in ("evaluation", "spotcheck", "sidebyside", "rankingcheck")
    ]
