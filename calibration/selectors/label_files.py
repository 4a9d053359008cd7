"""Files of labels, read and checked against a project."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import polars as pl

from calibration.models.freeze import Freeze
from core.errors import BadInput, Refused
from labelling.formats.cells import check_ids, refuse_repeats, same_words, spelt_one_way
from labelling.formats.json_values import is_json
from labelling.formats.label_cells import MODEL_RATER
from labelling.formats.labels import LabelFile, read_labels
from labelling.formats.limits import NAME_CHARACTERS
from labelling.formats.options import MAKERS, AmbiguousFile, ReadOptions, quoted
from labelling.formats.source import NAMELESS, Source
from labelling.models.project import Project
from labelling.selectors.keys import query_keys

MODEL_NAME = MODEL_RATER + r"|(^|[^a-z])(llama|gemini|mistral|qwen|deepseek|claude\W?(\d|opus|sonnet|haiku))"
KEY = ["rater", "query", "document"]


@dataclass(frozen=True)
class CheckedLabels:
    files: list[LabelFile]
    keys: list[dict[str, str]]
    # `rater, query, document, grade`, with the project's ids for queries.
    frame: pl.DataFrame
    notes: list[str]


def check_labels(
    *,
    project: Project,
    paths: Sequence[Path],
    options: ReadOptions,
    annotator: str | None,
    made_by: str | None,
) -> CheckedLabels:
    rubric = project.rubric
    names = {name: grade for grade, name in enumerate(rubric.grade_names)}
    files = [read_labels(path, scale=rubric.scale, names=names, options=options) for path in paths]
    keys = [query_keys(project, file.queries, file.file) for file in files]
    frames, notes = [], []
    for path, file, renamed in zip(paths, files, keys, strict=True):
        if made_by != "model" and not file.frame["by_model"].any():
            _refuse_judged_export(path)
        answers = pl.concat([file.frame, file.cant_tell])
        labels = _made_by(answers, file, made_by)
        if annotator is not None:
            if labels["rater"].n_unique() > 1:
                raise BadInput(
                    "The file names several raters, so it can't be given one name.", file=file.file
                )
            labels = labels.with_columns(rater=pl.lit(annotator.strip()))
            check_ids(labels, ["rater"], file.file, NAME_CHARACTERS)
        elif NAMELESS.fullmatch(file.file) and file.file in labels["rater"]:
            raise BadInput(
                "A pipe doesn't say whose labels these are. Give --annotator NAME.", file=file.file
            )
        if made_by is None:
            _doubt_model_names(labels, file.file)
        frames.append(labels.with_columns(pl.col("query").replace(renamed), file=pl.lit(file.file)))
        others = "people" if made_by == "model" else "a model"
        left_out = answers.height - labels.height
        own = file.notes + [f"Labels left out because {others} made them: {left_out:,}."] * bool(left_out)
        notes += [f"{file.file}: {note}" if len(files) > 1 else note for note in own]
    frame = _with_members_names(project, pl.concat(frames)).unique(
        [*KEY, "grade"], keep="first", maintain_order=True
    )
    refuse_repeats(frame, KEY, "The label")
    if frame.is_empty():
        raise BadInput(" ".join(["There is no label to load.", *notes]), file=files[0].file)
    simulated = project.members.filter(simulated=True).values_list("name", flat=True)
    if made_by != "model" and (taken := set(simulated) & set(frame["rater"].unique())):
        raise Refused(
            f"{quoted(min(taken))} is a simulated annotator, and a person's labels can't join theirs."
        )
    return CheckedLabels(files, keys, frame, notes)


def _with_members_names(project: Project, labels: pl.DataFrame) -> pl.DataFrame:
    """Ana in one file and ana in another would count as two people who agree."""
    members = pl.Series(list(project.members.order_by("pk").values_list("name", flat=True)), dtype=pl.String)
    raters = spelt_one_way(pl.concat([members, labels["rater"]]), same_words).slice(len(members))
    return labels.with_columns(
        rater=labels["rater"].zip_with(labels["rater"].is_in(members.implode()), raters)
    )


def _made_by(answers: pl.DataFrame, file: LabelFile, made_by: str | None) -> pl.DataFrame:
    """The labels that are the maker's. Where the file itself says that a model made one, that holds."""
    by_model = answers["by_model"]
    if made_by is None and (file.usually_model_made or by_model.any()):
        doubt = (
            f"The file says that a model made {by_model.sum():,} of its {answers.height:,} labels."
            if by_model.any()
            else "Labels in a file like this are usually made by a model."
        )
        raise _who_made(doubt, file.file)
    return answers.filter(by_model == (made_by == "model")) if by_model.any() else answers


def _doubt_model_names(labels: pl.DataFrame, file: str) -> None:
    raters = labels["rater"].unique(maintain_order=True)
    if models := raters.filter(raters.str.contains(MODEL_NAME)).to_list():
        raise _who_made(f"{quoted(models[0])} sounds like a model.", file)


def _who_made(doubt: str, file: str) -> AmbiguousFile:
    return AmbiguousFile(
        doubt, "--made-by model or --made-by people", topic="made_by", choices=MAKERS, file=file
    )


def _refuse_judged_export(path: Path) -> None:
    """Qrels don't say who gave each grade, but the ones that we exported are known by their digest."""
    judged = set(Freeze.objects.filter(exports__judged__gt=0).values_list("exports__digest", flat=True))
    source = Source(path)
    if not judged or source.is_workbook:
        return
    # A byte order mark or Windows line ends leave a table the same. JSON may be one vast line.
    as_read = sha256()
    for _, block in () if is_json(source) else source.blocks():
        as_read.update(block.encode())
    if judged & {source.digest(), as_read.hexdigest()}:
        cause = (
            "This export holds a judge's grades, so it can't be loaded as people's. "
            "Export with --source people for theirs alone, or load this with --made-by model."
        )
        raise BadInput(cause, file=path.name)
