"""Models: fitted recipes that can be saved, and that know when a spectrum is none of their classes."""

from nircore.model.files import load, load_file
from nircore.model.model import Model
from nircore.model.prediction import Prediction
from nircore.model.verdicts import ACCEPTED, AMBIGUOUS, STATUSES, UNKNOWN, Verdicts

__all__ = [
    "ACCEPTED",
    "AMBIGUOUS",
    "STATUSES",
    "UNKNOWN",
    "Model",
    "Prediction",
    "Verdicts",
    "load",
    "load_file",
]
