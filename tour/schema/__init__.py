"""The vocabulary: tasks, grids, verdicts and events, and how they are read from files."""
