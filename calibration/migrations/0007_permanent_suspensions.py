from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("calibration", "0006_watch_whole_jobs")]

    operations = [
        migrations.RenameField("freeze", "suspended_at", "permanently_suspended_at"),
        migrations.RenameField("freeze", "suspension", "permanent_suspension"),
        migrations.RenameField("freeze", "discredited", "permanently_discredited"),
    ]
