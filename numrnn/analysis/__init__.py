"""Checking derivatives, and looking inside trained networks."""

from numrnn.analysis.assignment import Signals, credit, influence, retrievals, signals
from numrnn.analysis.cell_check import check_cell, random_batch
from numrnn.analysis.counter_machine import Machine, machine
from numrnn.analysis.counting import counting_unit, first_mistake
from numrnn.analysis.drift import Diagnosis, Drift, diagnose
from numrnn.analysis.gradient_check import gradcheck
from numrnn.analysis.proof import Proof, prove
from numrnn.analysis.report import Block, Report
from numrnn.analysis.robustness import noisy_accuracy
from numrnn.analysis.rule_check import Comparison, RuleReport, check_rule, compare, compare_rules
from numrnn.analysis.search import find_mistake
from numrnn.analysis.text_units import CountingUnit, find_counters

__all__ = [
    "Block", "Comparison", "CountingUnit", "Diagnosis", "Drift", "Machine", "Proof", "Report",
    "RuleReport", "Signals", "check_cell", "check_rule", "compare", "compare_rules",
    "counting_unit", "credit", "diagnose", "find_counters", "find_mistake", "first_mistake",
    "gradcheck", "influence", "machine", "noisy_accuracy", "prove", "random_batch", "retrievals",
    "signals",
]  # fmt: skip
