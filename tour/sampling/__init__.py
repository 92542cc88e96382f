"""When a family is verified by sample, and what a sample allows code to state. Nothing here does I/O."""
