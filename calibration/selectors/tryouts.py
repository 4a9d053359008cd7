"""What a judge's versions said of the lab's pairs, read from their cached replies. It makes no call."""

from collections.abc import Collection
from dataclasses import dataclass

from calibration.asking.cache import cached_replies
from calibration.models.fingerprint import Fingerprint
from calibration.models.judge import Judge
from calibration.models.reply import Reply
from calibration.selectors.judges import changed_parts, known_parts, versions_of
from calibration.selectors.lab_pairs import LabPair, lab_pairs
from calibration.selectors.questions import PairQuestion, pair_questions
from core.errors import BadInput, Refused
from labelling.models.rubric import Rubric
from labelling.selectors.scale import same_scale_rubrics

VERSIONS_SHOWN = 8


@dataclass(frozen=True)
class Judged:
    pair: LabPair
    reply: Reply

    @property
    def lean(self) -> float | None:
        """The judge's grade less the people's, where there are both."""
        people = self.pair.people_grade
        return None if people is None or self.reply.grade is None else self.reply.grade - people

    @property
    def gap(self) -> float | None:
        """How far the judge is from people's grade, or None without one. No answer is the furthest off."""
        if self.pair.people_grade is None:
            return None
        return float("inf") if self.lean is None else abs(self.lean)


@dataclass(frozen=True)
class Tryout:
    """One version's answers by pair, less its own examples."""

    judge: Judge
    judged: dict[int, Judged]
    unasked: int
    # The rubric, the fields shown or the model behind the name changed after it gave them.
    outdated: bool

    def require_tried(self) -> "Tryout":
        if not self.judged:
            raise Refused(f"{self.judge} hasn't been tried on these pairs.")
        return self

    def disagreements(self) -> list[Judged]:
        """Largest first. A grade on either side of a median that lies between two is no disagreement."""
        apart = [judged for judged in self.judged.values() if (judged.gap or 0) >= 1]
        return sorted(apart, key=lambda judged: (-(judged.gap or 0), judged.pair.case.gap))


@dataclass(frozen=True)
class Lab:
    rubric: Rubric
    pairs: list[LabPair]
    # Newest first.
    tryouts: list[Tryout]

    @property
    def tried(self) -> list[Tryout]:
        return [tryout for tryout in self.tryouts if tryout.judged]

    def tryout(self, version: int | None = None) -> Tryout:
        """By default, the newest that has been tried."""
        if version is None:
            return (self.tried or self.tryouts)[0]
        return next(tryout for tryout in self.tryouts if tryout.judge.version == version)


def example_ids(judge: Judge) -> set[int]:
    return {example["pair"] for example in judge.examples}


def get_version(judge: Judge, version: int | None) -> Judge:
    found = (
        judge if version is None else versions_of(judge.project, judge.name).filter(version=version).first()
    )
    if found is None:
        raise BadInput(f"{judge.name} has no version {version}. Its newest is {judge.version}.")
    return found


def load_lab(judge: Judge, *, sample: bool = False, versions: Collection[int | None] = ()) -> Lab:
    """The newest versions, and any older `versions` that are asked for."""
    project, rubric = judge.project, judge.project.rubric
    pairs = lab_pairs(project, sample=sample)
    shown = {*versions_of(project, judge.name)[:VERSIONS_SHOWN], *(get_version(judge, n) for n in versions)}
    same_scale = Fingerprint.objects.filter(judge__in=shown, rubric__in=same_scale_rubrics(project))
    fingerprints = list(same_scale.order_by("-pk"))
    questions: dict[object, list[PairQuestion]] = {}

    def tryout_of(version: Judge) -> Tryout:
        examples = example_ids(version)
        wanted = {pair.pk: pair for pair in pairs if pair.pk not in examples}
        for fingerprint in (found for found in fingerprints if found.judge_id == version.pk):
            alike = (
                *fingerprint.parts["rendering"]["fields"],
                version.backend.has_recorded_grades and version.pk,
            )
            if alike not in questions:
                questions[alike] = pair_questions(version, fingerprint.parts, [pair.pk for pair in pairs])
            replies = cached_replies(fingerprint.replies.defer("raw"), questions[alike])
            judged = {
                item.pair: Judged(wanted[item.pair], replies[item.key])
                for item in questions[alike]
                if item.pair in wanted and item.key in replies
            }
            if judged:
                changed = changed_parts(fingerprint.parts, known_parts(version, project, rubric))
                return Tryout(
                    version, judged, len(wanted) - len(judged), fingerprint.forgotten or bool(changed)
                )
        return Tryout(version, {}, len(wanted), outdated=False)

    return Lab(rubric, pairs, [tryout_of(v) for v in sorted(shown, key=lambda version: -version.version)])
