"""Checking derivatives, and looking inside trained networks."""

from numrnn.analysis.cell_check import check_cell, random_batch
from numrnn.analysis.counting import counting_unit, first_mistake
from numrnn.analysis.gradient_check import gradcheck
from numrnn.analysis.report import Block, Report

__all__ = [
    "Block",
    "Report",
    "check_cell",
    "counting_unit",
    "first_mistake",
    "gradcheck",
    "random_batch",
]
