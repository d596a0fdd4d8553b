"""The default classifier: a blend of kernel ridge classifiers on several preprocessings."""

from nircore.classifiers.auto.classifier import Auto

__all__ = ["Auto"]
