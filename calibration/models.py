"""Registers each feature's models with Django. Import a model from its feature."""

import calibration.drift.models
import calibration.endpoints.models
import calibration.gate.models
import calibration.judges.models
import calibration.lab.models
import calibration.pool_labelling.models
