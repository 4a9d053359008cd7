"""Texts of made-up words, quickly and in any number."""

import numpy as np
import polars as pl

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


class Words:
    def __init__(self, random: np.random.Generator) -> None:
        self.random = random
        self.vocabulary = pl.Series(
            ["".join(word) for word in random.choice(SYLLABLES, (20_000, 3)).tolist()]
        )

    def texts(self, count: int, words: int) -> pl.Series:
        drawn = self.vocabulary.gather(self.random.integers(len(self.vocabulary), size=count * words))
        return drawn.reshape((count, words)).arr.join(" ")
