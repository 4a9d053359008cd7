def wilson(hits: int, trials: int) -> list[float]:
    """Returns the 95% score interval of a rate (Wilson, JASA 1927)."""
    # This takes half a second to import, which most commands that import this module never need.
    from scipy.stats import binomtest

    return [float(end) for end in binomtest(hits, trials).proportion_ci(method="wilson")]
