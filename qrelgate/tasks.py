"""Every task that a job can run.

Stored jobs hold these names, so changing one needs a migration. The functions may move freely.
"""

# These call a model, and have a Celery queue of their own.
JUDGING_TASKS = {
    "calibrate": "calibration.actions.calibration_job.calibrate",
    "tryout": "calibration.actions.lab_jobs.tryout",
    "probes": "calibration.actions.lab_jobs.probes",
    "label_pool": "calibration.actions.label_pool.label_pool",
    "side_by_side": "evaluation.actions.side_by_side.judge_side_by_side",
    "synthetic_queries": "calibration.actions.synthetic.synthesise",
}
TASKS = {
    **JUDGING_TASKS,
    "load": "calibration.actions.load_upload.load_in_background",
    "fetch": "labelling.actions.fetch.fetch_run",
    "pool": "labelling.actions.pool_job.pool_in_background",
    "queue": "labelling.actions.queue_job.queue_in_background",
    "erase_project": "labelling.actions.delete_project.erase",
    "score": "evaluation.actions.background.do_action",
    "reproduce": "evaluation.actions.background.do_reproduce",
    "demo": "qrelgate.demo.build.demo",
    # A "score" job names one of these in its arguments.
    "evaluate": "evaluation.actions.evaluate.evaluate_project",
    "ranking_check": "evaluation.actions.ranking_check.check_ranking",
    "spot_check": "evaluation.actions.spot_check.start_spot_check",
}
