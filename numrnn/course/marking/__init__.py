"""Marking a folder of notebooks. This runs the students' code, with the marker's own rights."""

from numrnn.course.marking.table import SECONDS, mark

__all__ = ["SECONDS", "mark"]
