"""Calls at half price, through the Message Batches API.

`rounds` says when calls go, `batch` is what the journal knows of a batch, `courier` takes one to the provider and
back, and `batcher` joins the three. `api` speaks to the provider, and `search` finds a batch whose id was lost.
"""
