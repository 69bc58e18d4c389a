"""The chain rule, written once for every cell and every rule."""
