"""What the worker and the verifier of a table have in common: its items, its cells, and how they are shown."""
