"""An archive of a run's result that can leave the house, and its audit."""
