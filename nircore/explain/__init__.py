"""Which bands a classifier relies on, and how well it does on those alone."""

from nircore.explain.explained import Explained, Profile
from nircore.explain.jobs import Explanation, SampleExplanation
from nircore.explain.ways import WAYS, ways_for

__all__ = ["WAYS", "Explained", "Explanation", "Profile", "SampleExplanation", "ways_for"]
