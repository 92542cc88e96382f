# Migrate code: one lot for each file, and the tests decide. Workers edit a private copy, never your own files.
# Afterwards, `tour diff` shows the change and `tour apply` makes it. The code here is model-written.
goal: Move the depot package from os.path to pathlib, without changing what it does.

# All that models may read and commands can see. In your own repository, write `materials: .`
materials: depot/

constraints:
  - Each function keeps its signature, and still takes and returns paths as strings.

# No lot may change these, so the tests can only be passed by the code.
protect: depot/tests/**

# If your tests need packages, install them here, and run the task with --network.
# setup: uv sync

# USD for the whole run. It pauses before it would spend more.
budget: 3

lots:
  - id: migrate
    # Change this to your own files. `$file` below stands for each of them in turn.
    for_each: depot/*.py
    mission: Replace every use of the os module in $file with pathlib.
    tier: sonnet
    writes: $file
    criteria:
      # Change these to a trace of the old way, and to your own test command.
      - {lacks: import os, file: $file}
      # Code runs the command on each lot's work, and once more on all the changes together.
      - command: python3 -m unittest discover -s depot/tests
      - The behaviour is the same, also for inputs that the tests do not try.
