goal: Summarise each of the two regional yearly reports of Wobblewheel Cycle Repair, and have each summary verified
  on its own. Then, from those summaries, compare the regions against their targets in a one-page note for the board,
  comparison.md.
materials:
- regions/
- targets.csv
constraints:
- Write in plain English for directors who have not read the reports.
- Take every figure from the materials, and give the two figures behind any gap that you compute.
assumptions:
- 'Where a report gives two figures for a measure, the final one that matches the target''s definition counts: North''s
  audited revenue (€2,390,000, not the preliminary €2,480,000) and South''s turnaround across all repairs (3.4 days,
  not the 2.6 that leaves out electric bicycles).'
- The targets in targets.csv are for 2025, the year of the reports.
- The summaries are saved as summaries/north.md and summaries/south.md.
- Besides the comparison, the note briefly mentions each region's most pressing risks and its requests to the board.
done:
- file: comparison.md
  max_words: 300
budget: 3.0
root: ../../tasks/board-note
routing: ../../routing.yaml
lots:
- id: summary
  mission: Summarise $file for directors in at most 350 words, using only figures that the report states and computing
    none, under the headings Results (a table with columns Measure, 2025 and Note, and rows Revenue, Operating margin,
    Repairs completed, Average turnaround of all repairs, Repairs redone under warranty, each with the final figure
    for the whole region and a note on any preliminary or partial figure that the report also quotes), What drove
    the year, Risks (with deadlines) and Requests to the board (with amounts and deadlines).
  materials:
  - $file
  tier: sonnet
  why: must tell final figures from preliminary or partial ones
  output: summaries/$stem.md
  for_each: regions/*.md
  criteria:
  - The Results table gives the correct 2025 figure for all five measures, with audited revenue and turnaround across
    all repairs; any preliminary or partial figure is labelled as such.
  - The summary gives, in plain English, the main causes of the results, the report's three risks and its requests
    to the board, with their stated amounts and deadlines, and claims nothing that the report does not support.
  - text: Every number and date comes from the region's report.
    figures_from:
    - $file
  - text: The summary has at most 350 words.
    max_words: 350
- id: comparison
  mission: From the two summaries and targets.csv, write a board note of at most 300 words, table included, that
    opens with the overall finding, compares North and South with their five targets in one compact table (actual,
    target, met or missed), explains the misses as far as the summaries allow, and closes briefly with each region's
    most pressing risks and its requests to the board.
  materials:
  - targets.csv
  needs:
  - summary
  tier: opus
  why: board-ready prose under a tight word limit
  output: comparison.md
  criteria:
  - 'All ten results appear with their targets and the right verdict, using North''s audited revenue (€2,390,000)
    and South''s turnaround across all repairs (3.4 days): North misses only revenue, while South meets revenue
    and repairs completed and misses margin, turnaround and warranty.'
  - Every figure and claim is supported by the summaries or targets.csv, and any computed gap is correct and shown
    with the two figures behind it.
  - The note is in plain English that needs no knowledge of the reports, opens with how the regions compare, explains
    the misses, and gives each region's most pressing risks and its requests.
  - text: The note has at most 300 words.
    max_words: 300
