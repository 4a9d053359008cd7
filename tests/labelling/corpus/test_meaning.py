import pytest
from hypothesis import given
from hypothesis import strategies as st

from labelling.corpus.display import usual_kind
from labelling.corpus.history import FieldRules, PastText, differences
from labelling.corpus.meaning import reads_the_same, usually_bears_on_relevance


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Desk lamp", " desk  LAMP. "),
        ("10.00", "10"),
        (10, "10.0"),
        ("1,299.50 kg", "1299.5kg"),
        ("Café", "Cafe\u0301"),
        ("men’s T-shirt", "Men's t shirt"),
        (["red", "blue"], "red, blue"),
    ],
)
def test_spelling_is_no_change(one, other):
    assert reads_the_same(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("C++", "C"),
        ("C#", "C"),
        ("100", "10"),
        ("1.5 l", "15 l"),
        (".5 mm", "5 mm"),
        ("-5 °C", "5 °C"),
        ("50%", "50"),
        ('12" pan', "12' pan"),
        ("1.10.0", "1.1.0"),
        ("काम", "कम"),
        ("dog bites man", "man bites dog"),
    ],
)
def test_other_words_are_a_change(one, other):
    assert not reads_the_same(one, other)


@pytest.mark.parametrize(
    "name",
    [
        "Price (£)",
        "sale_price",
        "stockCount",
        "In stock",
        "Quantity",
        "updated_at",
        "image_url",
        "Image 2",
        "URL",
    ],
)
def test_prices_stock_dates_links_and_images_dont_bear_on_relevance(name):
    assert not usually_bears_on_relevance(name, usual_kind(name), "7")


@pytest.mark.parametrize(
    "name", ["Brand", "size", "Date night ideas", "image_caption", "Pack quantity", "Level"]
)
def test_every_other_field_does(name):
    assert usually_bears_on_relevance(name, usual_kind(name), "7")


@given(st.lists(st.sampled_from(["Lamp", "lamp.", "Sofa", "Rug"]), min_size=1, max_size=8))
def test_a_revision_is_outdated_exactly_while_its_text_differs_from_todays(titles):
    *earlier, today = titles
    past = [PastText(n, n + 1, {"title": title}) for n, title in enumerate(earlier)]
    outdated = [found.since for found in differences(past, {"title": today}, FieldRules([], [], {}))]
    assert outdated == [n for n, title in enumerate(earlier) if title[0].lower() != today[0].lower()]
