"""The one client for every model call: specs, probing, retries, pace, prices, budgets and caching.

A feature writes a `Prompt`, and asks its questions through `llm.runner`. Nothing here imports Django.
"""
