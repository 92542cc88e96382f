"""The files that models work on, the tools that reach them, and the one writer of the originals."""
