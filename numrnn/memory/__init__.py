"""SAB's attention over a network's earlier states."""

from numrnn.memory.attention import Attention, Bank, Memory, Recall, get_memory, sparse_weights

__all__ = ["Attention", "Bank", "Memory", "Recall", "get_memory", "sparse_weights"]
