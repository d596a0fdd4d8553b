"""How rows are divided for validation, always keeping specimens whole."""
