# The routing grid: which model does what, and at what price.
#
# A routing.yaml beside your task (or in the current folder) is laid over the default key by key,
# so it needs only what you change. A `tiers` list replaces the whole list.
# `tour routing` prints the grid in effect and the file that each value came from.

# Cuts the task into lots. `effort` is low, medium, high, xhigh or max: more thinking, more cost.
planner: {model: claude-opus-5-6, effort: high}

# Attacks each deliverable in a new conversation. It is often the largest part of the bill;
# `tour calibrate` measures what a cheaper one would miss.
verifier: {model: claude-opus-5-6, effort: high}

# The cheap readers that spare the verifier. Both have the first tier's model, unless set:
#   scout: {model: claude-haiku-5-5}    finds the passages that the verifier reads, under `reading: excerpts`
#   screen: {model: claude-haiku-5-5}   looks at every item first, under `verify: sample`

# The tier of a lot that names none.
default: sonnet

# 0, 1 or 2. The first retry stays on the lot's tier; the second goes one tier up.
retries: 2

# The workers, cheapest first. The planner reads each `when` to choose a lot's tier.
# A tier may also have an `effort`, a `verifier: {model: ...}` of its own,
# and `reviews`: the personas of `tour design review` that it plays.
tiers:
  - name: haiku
    model: claude-haiku-5-5
    when: "no judgement: extract, list, count, reformat"
  - name: sonnet
    model: claude-sonnet-5-6
    when: "analysis, synthesis, structured writing, well-marked code"
    reviews: [style, structure]
  - name: opus
    model: claude-opus-5-6
    when: "fine judgement, publishable prose, long reasoning, conflicting material"

# The roles of `tour design`. `reviewer` has the verifier's model and the others the planner's, unless set:
#   reviewer: {model: claude-fable-5-2}
#   author: {model: claude-opus-5-6}        # likewise `synthesizer` and `resolver`
#   personas: {critic: {model: claude-fable-5-2}}

# Every model named above needs a price here, in USD per million tokens. Only `input` and `output` are required.
#   cache_read, cache_write   default to 0.1 and 1.25 times `input`
#   context, max_output       the model's limits in tokens; default to 200,000 and 64,000
#   long_context              the prices of a prompt of more than `above` tokens
#   tools, structured         false if the server refuses tools, or a format for the reply
#   base_url                  a server of your own that speaks the Messages API; it never gets your Anthropic key
#   api_key_env               the variable that holds that server's key
#   provider                  bedrock, vertex or foundry
# A base_url off this machine, or an api_key_env, counts only in a file that you pass with --routing.
# With zero data retention, Opus 5.6 and Fable are refused: use claude-opus-5-5.
models:
  claude-fable-5-2:  {input: 8, output: 40, cache_read: 0.20, cache_write: 10,   context: 1000000, max_output: 128000}
  claude-opus-5-6:   {input: 4, output: 20, cache_read: 0.20, cache_write: 5,    context: 1000000, max_output: 128000}
  claude-opus-5-5:   {input: 4, output: 20, cache_read: 0.20, cache_write: 5,    context: 1000000, max_output: 128000}
  claude-sonnet-5-6: {input: 2, output: 10, cache_read: 0.10, cache_write: 2.50, context: 1000000, max_output: 128000}
  claude-sonnet-5-5: {input: 2, output: 10, cache_read: 0.10, cache_write: 2.50, context: 1000000, max_output: 128000}
  claude-haiku-5-5:
    input: 0.10
    output: 0.50
    cache_read: 0.01
    cache_write: 0.125
    context: 1000000
    max_output: 128000
    long_context: {above: 100000, input: 0.50, output: 2.50, cache_read: 0.05, cache_write: 0.625}
