"""The parts of an estimate: what it assumes, how large each lot is, and what its calls cost."""
