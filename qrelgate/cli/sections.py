"""Every command, grouped as `qrelgate --help` shows them."""

from typing import NamedTuple


class Entry(NamedTuple):
    name: str
    # Where the command is, as "module:function". The module is imported only when the command is called.
    path: str
    # False for a command that can run on files alone, or that starts Django at a moment of its own choosing.
    # Its module is imported before Django has started, so it can import no model at the top.
    needs_django: bool = True


SECTIONS = {
    "Start": [
        Entry("serve", "qrelgate.cli.commands.serve:serve", needs_django=False),
        Entry("demo", "qrelgate.cli.commands.demo:demo"),
        Entry("create", "qrelgate.cli.commands.projects:create"),
        Entry("projects", "qrelgate.cli.commands.projects:projects"),
        Entry("rubric", "qrelgate.cli.commands.rubric:rubric"),
        Entry("settings", "qrelgate.cli.commands.settings:settings"),
        Entry("delete", "qrelgate.cli.commands.projects:delete"),
    ],
    "Data": [
        Entry("load", "qrelgate.cli.commands.load:load"),
        Entry("pool", "qrelgate.cli.commands.load:pool"),
        Entry("runs", "qrelgate.cli.commands.load:runs"),
        Entry("engine", "qrelgate.cli.commands.engines:engine"),
        Entry("engines", "qrelgate.cli.commands.engines:engines"),
        Entry("fetch", "qrelgate.cli.commands.engines:fetch"),
        Entry("sample-queries", "qrelgate.cli.commands.query_sets:sample_queries"),
        Entry("synthetic-queries", "qrelgate.cli.commands.query_sets:synthetic_queries"),
    ],
    "People": [
        Entry("invite", "qrelgate.cli.commands.members:invite"),
        Entry("token", "qrelgate.cli.commands.members:token"),
        Entry("members", "qrelgate.cli.commands.members:list_members"),
        Entry("member", "qrelgate.cli.commands.members:change_member"),
        Entry("reset-password", "qrelgate.cli.commands.members:reset_password"),
        Entry("queue", "qrelgate.cli.commands.queue:queue"),
        Entry("gold", "qrelgate.cli.commands.gold:gold"),
        Entry("team", "qrelgate.cli.commands.quality:team"),
        Entry("set-aside", "qrelgate.cli.commands.calibrate:set_aside"),
        Entry("disagreements", "qrelgate.cli.commands.quality:list_disagreements"),
        Entry("rule", "qrelgate.cli.commands.quality:rule_on_pair"),
        Entry("history", "qrelgate.cli.commands.quality:history"),
    ],
    "Judges": [
        Entry("endpoint", "qrelgate.cli.commands.judges:endpoint"),
        Entry("endpoints", "qrelgate.cli.commands.judges:endpoints"),
        Entry("judge", "qrelgate.cli.commands.judges:judge"),
        Entry("judges", "qrelgate.cli.commands.judges:judges"),
        Entry("lab", "qrelgate.cli.commands.lab:lab"),
        Entry("calibrate", "qrelgate.cli.commands.calibrate:calibrate"),
        Entry("thresholds", "qrelgate.cli.commands.calibrate:thresholds"),
        Entry("estimate", "qrelgate.cli.commands.estimate:estimate", needs_django=False),
        Entry("label", "qrelgate.cli.commands.label:label"),
        Entry("failed-pairs", "qrelgate.cli.commands.label:failed_pairs"),
    ],
    "Qrels and their proof": [
        Entry("export", "qrelgate.cli.commands.export:export"),
        Entry("certificate", "qrelgate.cli.commands.certificate:certificate"),
        Entry("verify", "qrelgate.cli.commands.verify:verify", needs_django=False),
        Entry("agreement", "qrelgate.cli.commands.agreement:agreement", needs_django=False),
        Entry("cross-check", "qrelgate.cli.commands.query_sets:cross_check"),
    ],
    "Comparing systems": [
        Entry("evaluate", "qrelgate.cli.commands.evaluate:evaluate", needs_django=False),
        Entry("evaluations", "qrelgate.cli.commands.evaluations:evaluations"),
        Entry("evaluation", "qrelgate.cli.commands.evaluations:evaluation"),
        Entry("label-holes", "qrelgate.cli.commands.evaluations:holes"),
        Entry("spot-check", "qrelgate.cli.commands.judge_checks:spot_check"),
        Entry("ranking-check", "qrelgate.cli.commands.judge_checks:ranking_check"),
        Entry("side-by-side", "qrelgate.cli.commands.side_by_side:side_by_side"),
        Entry("side-by-sides", "qrelgate.cli.commands.side_by_side:side_by_sides"),
        Entry("ask-people", "qrelgate.cli.commands.side_by_side:ask"),
    ],
    "Running a server": [
        Entry("worker", "qrelgate.cli.commands.serve:worker", needs_django=False),
        Entry("jobs", "qrelgate.cli.commands.jobs:jobs"),
        Entry("backup", "qrelgate.cli.commands.backups:backup"),
        Entry("restore", "qrelgate.cli.commands.backups:restore"),
    ],
}
COMMANDS = {entry.name: entry for section in SECTIONS.values() for entry in section}
