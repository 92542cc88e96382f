"""Tells whether sources hold the figures of a text. Nothing is computed or rounded.

A text and its sources are read in the same way. `layout` cuts them into stretches, `tokenizer` finds the figures in
each by a table of spellings, and `meanings` says which facts each figure states. `facts` lists those of a source,
`index` keeps them, and `comparison` looks up those of the text.
"""
