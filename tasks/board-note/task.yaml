# Shows a task given as a goal alone: the planner cuts it into lots and picks a tier for each.
# Each report opens with a figure that it later revises, so a careless summary misleads the board.
goal: >-
  Summarise each of the two regional yearly reports of Wobblewheel Cycle Repair, and have each summary verified
  on its own. Then, from those summaries, compare the regions against their targets in a one-page note for the
  board, comparison.md.
materials: [regions/, targets.csv]
constraints:
  - Write in plain English for directors who have not read the reports.
  - Take every figure from the materials, and give the two figures behind any gap that you compute.
done:
  - {max_words: 300, file: comparison.md}
budget: 3
