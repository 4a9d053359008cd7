"""Registers each feature's models with Django. Import a model from its feature."""

import evaluation.comparisons.models
import evaluation.exports.models
import evaluation.numbering
import evaluation.pairwise.models
import evaluation.ranking_checks.models
import evaluation.schedules.models
import evaluation.sharing.models
import evaluation.spot_checks.models
import evaluation.trends.models
