"""Commands, run on private copies and confined."""
