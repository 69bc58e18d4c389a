"""How an answer is judged: a function by its results, a cell or a network by running it."""
