# Label rows: your table comes back with new columns.
# The reviews are model-written, and the hotel is invented.
goal: Sort the guests' reviews by topic and mood, so that each manager gets those that concern them.

# USD for the whole run. It pauses before it would spend more.
budget: 2

lots:
  - id: label
    # Change this to your own CSV, workbook, JSON array or JSON Lines file.
    for_each: reviews.csv
    # Each worker gets this many rows, under the header.
    split: {rows: 10}
    mission: Label each review from what the guest wrote. Read irony as it was meant.
    tier: haiku
    # Change these to your own labels. Say in `ask` how to settle a doubtful row, and keep a label for "none of these".
    columns:
      topic:
        ask: What is the review mainly about? If it praises one thing and complains of another, take the complaint.
        one_of: [room, food, staff, booking, other]
      mood:
        ask: How does the guest feel? Choose mixed only if there is both real praise and a real complaint.
        one_of: [pleased, mixed, displeased]
    # This can also be an .xlsx, .json or .md file.
    output: labelled.csv
    # With hundreds of rows, these two lines have the top model verify only a sample, which costs less.
    # verify: sample
    # tolerate: 5%
