"""Checks of gradients, cells and rules against finite differences and the exact gradient."""

from numrnn.checks.cell_check import check_cell, random_batch
from numrnn.checks.comparison import Comparison, compare, compare_rules
from numrnn.checks.gradient_check import gradcheck
from numrnn.checks.report import Block, Report
from numrnn.checks.rule_check import RuleReport, check_rule

__all__ = [
    "Block", "Comparison", "Report", "RuleReport", "check_cell", "check_rule", "compare",
    "compare_rules", "gradcheck", "random_batch",
]  # fmt: skip
