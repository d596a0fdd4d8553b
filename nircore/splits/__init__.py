"""How rows are divided for validation, always keeping specimens whole."""

from nircore.splits.validation import SCHEMES, Plan, Split, Validation

__all__ = ["SCHEMES", "Plan", "Split", "Validation"]
