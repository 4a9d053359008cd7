import pytest
from django.template.loader import render_to_string
from hypothesis import given
from hypothesis import strategies as st

from labelling.corpus.display import shown_fields
from labelling.corpus.readable import Table, as_table, plain_text, two_decimals

PHOTOS = ["https://shop.example/a", "https://shop.example/b"]
PRODUCT = {
    "title": "Salt &amp; pepper",
    "body": "<p>Oak <b>mill</b></p><script>steal()</script>",
    "images": PHOTOS,
    "price": 12.5,
    "size": {"cm": 20, "note": "<img src=x>"},
}


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("<p>Soft <b>wool</b>.</p><ul><li>Warm<li><p>Dry</p></ul>", "Soft wool.\n• Warm\n• Dry"),
        ("One<br>two &lt; three<style>p {}</style>", "One\ntwo < three"),
        ("<table><tr><td>Width</td><td>5 cm</td></tr></table>", "Width 5 cm"),
        ("Tom &amp; Jerry", "Tom & Jerry"),
        *((text, text) for text in ["a < b > c", "Use a <div> or List<String>", "/?a=1&copy=2", "<p></p>"]),
    ],
)
def test_html_is_shown_as_its_text(stored, shown):
    assert plain_text(stored) == shown


@given(st.lists(st.sampled_from(["<p>", "</p>", "<![", "<!--", "<a ", "&#", ";", "x", ">", "]", "<", "'"])))
def test_broken_html_always_shows_something(pieces):
    assert bool(plain_text("".join(pieces))) == bool(pieces)


def test_prices_have_two_decimals_unless_that_would_change_them():
    prices = {"12.5": "12.50", "7": "7.00", "£3.5": "£3.50", "19.989999771118164": "19.99"}
    prices |= {same: same for same in ("0.0045", "1.000", "12,5", "From 3 to 5", "1e+30", "5k")}
    assert {price: two_decimals(price) for price in prices} == prices


def test_nested_values_make_a_table():
    assert as_table({"box": {"cm": [2, 3]}, "new": True}) == Table([], [["box / cm", "2, 3"], ["new", "yes"]])
    assert as_table([{"a": 1}, {"b": 0}]) == Table(["a", "b"], [["1", ""], ["", "0"]])
    assert as_table(["red", "blue"]) is None


@pytest.mark.parametrize(
    ("fields", "images"),
    [
        ({"image": PHOTOS}, PHOTOS),
        ({"Image Src": [{"src": photo} for photo in PHOTOS]}, PHOTOS),
        ({"media": ["https://shop.example/a.JPG?v=1"]}, ["https://shop.example/a.JPG?v=1"]),
        ({"sources": PHOTOS}, []),
        ({"images": ["javascript:alert(1)"]}, []),
    ],
)
def test_a_list_of_images_is_a_gallery(fields, images):
    assert shown_fields((), fields)[0].images == images


def test_the_page_is_readable_and_judges_are_sent_what_is_stored():
    fields = shown_fields((), PRODUCT)
    page = render_to_string("labelling/corpus/_document.html", {"fields": fields})
    assert ">Oak mill<" in page and ">12.50<" in page and "&lt;img src=x&gt;" in page
    assert page.count("<img ") == 2 and "steal" not in page
    assert [(field.kind, field.value) for field in fields] == [
        ("title", "Salt &amp; pepper"),
        ("text", PRODUCT["body"]),
        ("text", ", ".join(PHOTOS)),
        ("price", "12.5"),
        ("text", '{"cm": 20, "note": "<img src=x>"}'),
    ]
