# A table over a folder: one row for each lease, and a quote behind every cell.
# The leases are model-written, and their parties and places are invented.
goal: List the key terms of our twelve leases, as they stand today.
budget: 2

lots:
  - id: lease
    for_each: leases/*.md    # one lot, and one row, for each file
    tier: haiku              # the cheapest model does the reading
    mission: Read the lease and give its terms as they stand after any signed amendment.
    columns:
      rent:
        ask: What is the principal rent for one year, in pounds and without tax?
        type: number
      expires:
        ask: What is the last day of the term?
        type: date
      tenant_break:
        ask: What is the first date on which the tenant may choose to end the lease early? Empty if it has no such right.
        type: date
      structure:
        ask: Who must repair the roof and the structure?
        one_of: [landlord, tenant]
    output: leases.xlsx
