"""The classifiers. A new one is a file in this folder and a line here."""

from nircore.classifiers.auto import Auto
from nircore.classifiers.base import Classifier
from nircore.settings import Registry

CLASSIFIERS: Registry[Classifier] = Registry(
    "classifier",
    [
        Auto,
    ],
)
