"""Registers each feature's models with Django. Import a model from its feature."""

import loading.engines.models
import loading.named_sets.models
import loading.query_sets.models
import loading.uploads.models
