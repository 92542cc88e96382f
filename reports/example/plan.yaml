goal: List the key terms of our twelve leases, as they stand today.
budget: 2.0
root: ../../tour/examples/demo
routing: ../../../routing.yaml
lots:
- id: lease
  mission: Read the lease and give its terms as they stand after any signed amendment.
  tier: haiku
  output: leases.xlsx
  for_each: leases/*.md
  columns:
    rent:
      ask: What is the principal rent for one year, in pounds and without tax?
      type: number
    expires:
      ask: What is the last day of the term?
      type: date
    tenant_break:
      ask: What is the first date on which the tenant may choose to end the lease early? Empty if it has no such
        right.
      type: date
    structure:
      ask: Who must repair the roof and the structure?
      one_of:
      - landlord
      - tenant
