# Audit a folder: one row for each document, with a quote behind every cell.
# The contracts and the policy are model-written, and their parties are invented.
goal: Find the supplier contracts that break our purchasing policy.

# USD for the whole run. It pauses before it would spend more.
budget: 2

lots:
  - id: contract
    # Change this to your own folder. It may hold PDF, Word and other office files too.
    for_each: contracts/*
    # What every document is compared with. Leave it out if your questions need nothing else.
    materials: policy.md
    mission: Read the contract to its end, including any amendment, and compare it with the policy.
    # The cheapest model reads, and the top model verifies. Try sonnet if many cells are disputed.
    tier: haiku
    # Change these to your own questions. A column holds text, a number, a date, or one of a list.
    columns:
      supplier: Who is the supplier?
      yearly_fee:
        ask: What is the fee for one year, in euros and without tax?
        type: number
      ends:
        ask: On which day does the current term end?
        type: date
      breach:
        ask: Which rule of the policy does the contract break? If it breaks several, give the first.
        one_of: [payment, renewal, liability, none]
    # This can also be a .csv, .json or .md file.
    output: audit.xlsx
