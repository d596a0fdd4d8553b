"""Many recipes on the same splits: grids, the published experiments, and their leaderboard."""

from nircore.studies.board import Board
from nircore.studies.study import Cell, Study

__all__ = ["Board", "Cell", "Study"]
