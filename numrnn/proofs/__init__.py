"""Proofs that a network is right at every length, and searches for a word on which it is not."""

from numrnn.proofs.counter_machine import Machine, machine
from numrnn.proofs.proof import Proof, prove
from numrnn.proofs.search import find_mistake, first_mistake

__all__ = ["Machine", "Proof", "find_mistake", "first_mistake", "machine", "prove"]
