# Fix a bug test-first: the work counts only if its new test fails on the old code and passes on the new.
# Afterwards, `tour diff` shows the change and `tour apply` makes it. The code here is model-written.

# Change this to your own bug: what was done, what happened, and what should have happened.
goal: >-
  A customer kept a canoe for 26 hours and was charged 800 cents, the price of two hours.
  The charge should have been 3800: one whole day and two hours. Find the cause and fix it.

# All that models may read and commands can see. In your own repository, write `materials: .`
materials: rentals/

# The tests that exist may not change, but new ones may be added.
protect: {existing: rentals/tests/**}

# If your tests need packages, install them here, and run the task with --network.
# setup: uv sync

# USD for the whole run. It pauses before it would spend more.
budget: 3

lots:
  - id: fix
    mission: Add a test in a new file that shows the bug, and see it fail. Then fix the cause, and see it pass.
    tier: sonnet
    # Change this to where your code and its tests are.
    writes: rentals/**
    criteria:
      # Change this to your own test command. Code also runs it on the old code with the new tests, where it must fail.
      - {command: python3 -m unittest discover -s rentals/tests, fails_before: true}
      - The fix mends the cause for a hire of any length, and changes nothing else.
