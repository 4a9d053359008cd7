"""The demo's invented shop: its products, queries and true grades, and three small search systems."""

import random
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from qrelgate.demo.pictures import picture

CATALOGUE = Path(__file__).parent / "catalogue.toml"
PRODUCTS_A_FEATURE = 4

RESULTS = 15
WORD = re.compile(r"[\w-]+")


@dataclass(frozen=True)
class Item:
    """A product or a query: which kind of thing it is about, and with which feature."""

    key: str
    text: str
    department: str
    kind: str
    feature: str


@dataclass(frozen=True)
class Product(Item):
    fields: dict[str, str]
    is_accessory: bool = False


def true_grade(query: Item, product: Product) -> int:
    if product.is_accessory or product.kind != query.kind:
        return int(product.department == query.department)
    return 3 if product.feature == query.feature else 2


class Shop:
    def __init__(self) -> None:
        self.catalogue = tomllib.loads(CATALOGUE.read_text(encoding="utf-8"))
        self.kinds: list[dict[str, Any]] = self.catalogue["kinds"]
        self._queries = {query.key: query for query in self.queries}
        self._products = {product.key: product for product in self.products}

    def simulated_grade(self, rater: str, query: str, product: str, *, slips: float) -> int:
        """The true grade, but one step off for a share of the pairs."""
        grade, chance = (
            true_grade(self._queries[query], self._products[product]),
            random.Random(rater + query + product),
        )
        return min(max(grade + chance.choice((-1, 1)), 0), 3) if chance.random() < slips else grade

    @cached_property
    def queries(self) -> list[Item]:
        wishes = [
            (kind, typed, feature) for kind in self.kinds for typed, feature in kind["features"].items()
        ]
        return [
            Item(f"q{number}", f"{typed} {kind['called']}", kind["department"], kind["name"], feature)
            for number, (kind, typed, feature) in enumerate(wishes, start=1)
        ]

    @cached_property
    def products(self) -> list[Product]:
        chance = random.Random(0)
        numbers = iter(chance.sample(range(1000, 10_000), 1000))
        products = []
        for kind in self.kinds:
            for typed, feature in kind["features"].items():
                *makers, extra_maker = chance.sample(self.catalogue["brands"], PRODUCTS_A_FEATURE + 1)
                listings = [
                    (
                        f"{brand} {feature} {kind['name']}, {chance.choice(self.catalogue['colours'])}",
                        kind["blurb"],
                        1.0,
                    )
                    for brand in makers
                ]
                pitch = f"Goes well with a {typed} {kind['called']}. The {kind['name']} is not included."
                listings.append((f"{extra_maker} {kind['called']} {kind['extra']}", pitch, 0.1))
                for title, description, scale in listings:
                    price = f"£{kind['price'] * scale * chance.uniform(0.7, 1.4):.0f}.99"
                    fields = {
                        "title": title,
                        "picture": picture(kind["name"], title.partition(", ")[2]),
                        "description": description,
                        "department": kind["department"],
                        "price": price,
                    }
                    about = kind["department"], kind["name"], feature
                    products.append(
                        Product(f"p{next(numbers)}", f"{title} {description}", *about, fields, scale < 1)
                    )
        return products


def _shared_words(one: str, other: str) -> int:
    return len(set(WORD.findall(one.lower())) & set(WORD.findall(other.lower())))


def keywords(query: Item, product: Product) -> float:
    """Today's search: the shopper's own words, and the department that they were browsing."""
    return 0.5 * _shared_words(query.text, product.text) + 0.7 * (product.department == query.department)


def synonyms(query: Item, product: Product) -> float:
    """Also looks in titles for the catalogue's own words for what the shopper typed."""
    translated = f"{query.feature} {query.kind}"
    return keywords(query, product) + 0.25 * _shared_words(translated, product.fields["title"])


def bargains(query: Item, product: Product) -> float:
    """Today's search with a boost for low prices."""
    return keywords(query, product) + 1 / float(product.fields["price"][1:])


SYSTEMS: list[Callable[[Item, Product], float]] = [keywords, synonyms, bargains]


def search(shop: Shop, system: Callable[[Item, Product], float]) -> list[tuple[str, str, int]]:
    """Rows of query, document and rank. Each product's popularity, which is random, sways close calls."""
    rows = []
    for query in shop.queries:
        popularity = random.Random(f"{system.__name__} {query.key}")
        scores = {
            product.key: system(query, product) + 1.3 * popularity.random() for product in shop.products
        }
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:RESULTS]
        rows += [(query.key, document, rank) for rank, document in enumerate(best, start=1)]
    return rows
