# Rewrite a long document: it is cut into pieces, which are rewritten side by side and joined again in order.
# The handbook is model-written, and the allotments are invented.
goal: Put the allotment handbook into plain English for new members.

# Every worker and the verifier get these. Change them to your own style, or name a language to translate.
constraints:
  - Address the reader as "you", in short sentences and everyday words.
  - Keep the headings, in their order and at their levels.

# USD for the whole run. It pauses before it would spend more.
budget: 3

lots:
  # The pieces are written apart, so one lot first settles the words that all of them use.
  - id: glossary
    materials: handbook.md    # change this to your own document
    mission: List the formal terms that the handbook repeats, and choose one plain word or phrase for each.
    tier: sonnet
    output: glossary.md
    criteria:
      - Each term has exactly one replacement, which means the same.

  - id: plain
    needs: glossary
    for_each: handbook.md     # and this; it may be text, Markdown, PDF or Word
    # The pieces are small because the handbook is. For a real document, `split: sections` takes up to 2,000 words.
    split: {words: 300}
    mission: Rewrite your piece in plain English, with the glossary's words. Reply with the rewritten piece alone.
    tier: sonnet
    output: handbook-plain.md
    criteria:
      # The verifier judges a sentence, and code runs a check such as `figures_from`.
      - Every rule, exception and deadline is kept, and none is added.
      - figures_from: $file
