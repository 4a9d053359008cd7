"""Labels pairs as an annotator would, through the queue or at the keyboard."""

from labelling.annotating.actions import next_pair, submit_label
from labelling.annotating.models import Label
from labelling.pool.models import Pair

PAGE = "/projects/shop/label/"


def take(member):
    given = next_pair(member=member)
    return given and Pair.objects.get(pk=given.pk)


def work(member, grade=1, limit=10_000):
    """Labels what the queue gives, and returns those pairs. `grade` may be a function of the pair."""
    pairs = []
    while len(pairs) < limit and (pair := take(member)):
        submit_label(member=member, pair=pair, grade=grade(pair) if callable(grade) else grade)
        pairs.append(pair)
    return pairs


def stored():
    return dict(Label.objects.current().values_list("pair", "grade"))


def start_labelling(page, address=PAGE):
    page.goto(address)
    on_screen(page)
    return page


def on_screen(page):
    return int(page.locator("#document:visible").get_attribute("data-pair"))


def press(page, key):
    """Answers the pair on screen, and returns it. The page takes one key twice in 250 ms for a slip."""
    pair = on_screen(page)
    page.keyboard.press(key)
    if page.locator(f"#document[data-pair='{pair}']:visible").count() and page.is_hidden("#feedback"):
        page.wait_for_timeout(250)
        page.keyboard.press(key)
    return pair


def saved(page):
    page.get_by_text("All saved").wait_for()


def press_twice(page, key):
    """Presses a key twice from inside the page, so that a busy machine can't space the presses out."""
    page.evaluate(
        """key => { for (const type of ["keydown", "keyup", "keydown", "keyup"])
            document.body.dispatchEvent(new KeyboardEvent(type, {key, code: key, bubbles: true})) }""",
        key,
    )
