"""Measures how far the pool has moved from the one on which people last checked a freeze."""

from dataclasses import dataclass

from calibration.gate.models import Freeze
from labelling.pool.models import Pair
from labelling.projects.models import Project


@dataclass(frozen=True)
class PoolTurnover:
    then: int
    now: int
    stayed: int

    @property
    def has_shrunk(self) -> bool:
        return 3 * (self.then - self.stayed) >= self.then > 0

    @property
    def needs_check(self) -> bool:
        return self.has_shrunk or 3 * (self.now - self.stayed) >= self.now


def pool_turnover(freeze: Freeze, project: Project | None = None) -> PoolTurnover:
    """`project` is read afresh, unless the caller has just done so."""
    project = project or Project.objects.get(pk=freeze.project_id)
    stayed = freeze.checked_size
    if project.pool_shrunk_in > freeze.checked_round:
        stayed = Pair.objects.filter(project=project, pooled_in__lte=freeze.checked_round).count()
    return PoolTurnover(freeze.checked_size, project.pool_size, stayed)


def has_outgrown(freeze: Freeze) -> bool:
    """Whether a third of today's pool is new to the freeze, or a third of its pool has left."""
    return pool_turnover(freeze).needs_check
