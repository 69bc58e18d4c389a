"""Checking derivatives, and looking inside trained networks."""

from numrnn.analysis.assignment import Signals, credit, influence, retrievals, signals
from numrnn.analysis.cell_check import check_cell, random_batch
from numrnn.analysis.counting import counting_unit, first_mistake
from numrnn.analysis.gradient_check import gradcheck
from numrnn.analysis.report import Block, Report
from numrnn.analysis.rule_check import Comparison, RuleReport, check_rule, compare, compare_rules
from numrnn.analysis.text_units import CountingUnit, find_counters

__all__ = [
    "Block", "Comparison", "CountingUnit", "Report", "RuleReport", "Signals", "check_cell",
    "check_rule", "compare", "compare_rules", "counting_unit", "credit", "find_counters",
    "first_mistake", "gradcheck", "influence", "random_batch", "retrievals", "signals",
]  # fmt: skip
