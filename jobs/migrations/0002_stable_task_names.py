from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

# The import paths that 0.1.0 stored.
NAMES = {
    "calibration.actions.calibration_job.calibrate": "calibrate",
    "calibration.actions.lab_jobs.tryout": "tryout",
    "calibration.actions.lab_jobs.probes": "probes",
    "calibration.actions.label_pool.label_pool": "label_pool",
    "evaluation.actions.side_by_side.judge_side_by_side": "side_by_side",
    "calibration.actions.synthetic.synthesise": "synthetic_queries",
    "calibration.actions.load_upload.load_in_background": "load",
    "labelling.actions.fetch.fetch_run": "fetch",
    "labelling.actions.pool_job.pool_in_background": "pool",
    "labelling.actions.queue_job.queue_in_background": "queue",
    "labelling.actions.delete_project.erase": "erase_project",
    "evaluation.actions.background.do_action": "score",
    "evaluation.actions.background.do_reproduce": "reproduce",
    "qrelgate.demo.build.demo": "demo",
    "evaluation.actions.evaluate.evaluate_project": "evaluate",
    "evaluation.actions.ranking_check.check_ranking": "ranking_check",
    "evaluation.actions.spot_check.start_spot_check": "spot_check",
}


def name_tasks(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    jobs = apps.get_model("jobs", "Job").objects.using(schema_editor.connection.alias)
    for path, name in NAMES.items():
        jobs.filter(task=path).update(task=name)
    for job in jobs.filter(task="score"):
        job.arguments["action"] = NAMES[job.arguments["action"]]
        job.save(update_fields=["arguments"])


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [migrations.RunPython(name_tasks)]
