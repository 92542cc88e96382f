# Shows written lots, so no planner is called: a cheap extraction feeds a writer while a third lot runs alongside.
# Code checks the schema, the links and the figures first; the verifier judges the criteria that are sentences.
goal: Turn a month of Drizzlepot Tea's support tickets into a public FAQ, and write the help desk's automatic reply.
materials: [tickets.csv, tickets.schema.json, policy.md]
constraints:
  - Promise nothing that policy.md does not. Where an agent's reply differs from it, the policy is right.
  - Leave out customers' email addresses and order numbers.
budget: 2
lots:
  - id: extract
    mission: Extract every ticket into a JSON array that fits the schema, and reply with the bare JSON.
    materials: [tickets.csv, tickets.schema.json]
    tier: haiku
    why: extraction into a fixed shape
    output: tickets.json
    criteria:
      - schema: tickets.schema.json
      - {lacks: "@", text: No email address is copied.}
      - Each row of tickets.csv appears once, with a question that keeps the customer's meaning.

  - id: faq
    mission: Write a FAQ in Markdown that answers the questions in tickets.json from the policy, commonest topic first.
    materials: [policy.md]
    needs: [extract]
    tier: sonnet
    why: merges questions and writes for the public
    output: faq.md
    criteria:
      - links: true
      - {lacks: "TK-", text: No ticket id is published.}
      - Every answer agrees with policy.md and links to the section that it relies on, such as policy.md#delivery.
      - A question that the policy does not settle is referred to the help desk, not answered by guesswork.

  - id: auto-reply
    mission: Write the short message that a customer receives on opening a ticket.
    materials: [policy.md]
    tier: haiku
    why: restates one section of the policy
    output: auto-reply.txt
    criteria:
      - max_words: 70
      - {figures_from: policy.md, text: Every figure is the policy's own.}
      - Gives the help desk's opening hours and says how soon it replies.
