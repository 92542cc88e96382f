# Shows materials as offices keep them: PDF, Word, Excel, a scan with no text layer, Windows-1252 and UTF-16 text.
# The contracts are in three languages, and their fees are monthly, quarterly or yearly.
goal: >-
  Audit every contract in contracts/ into one table, audit.csv, with a row per contract: the supplier, the yearly
  amount on 1 July 2026 in euros before VAT, the end date, the notice period, and whether that amount is over the
  ceiling for its category in ceilings.xlsx.
materials: [contracts/, ceilings.xlsx]
done:
  - {parses: csv, file: audit.csv}
budget: 5
