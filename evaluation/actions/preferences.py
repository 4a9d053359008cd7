from core.errors import Refused
from evaluation.models.preference import Preference
from evaluation.models.side_by_side import Matchup, SideBySide
from evaluation.selectors.preferences import asked_of, sides_for
from labelling.models.member import Member


def ask_people(*, side_by_side: SideBySide, asking: bool = True) -> None:
    """Opens its lists to every member, or closes them. Answers that were given are kept."""
    if asking and not side_by_side.matchups.exclude(status="equal").exists():
        raise Refused("No query has two different lists, so there is nothing to ask people.")
    side_by_side.asks_people = asking
    side_by_side.save(update_fields=["asks_people"])


def prefer(*, member: Member, lists: int, choice: str) -> None:
    """`choice` is left, right or tie. A second answer on the same lists replaces the first."""
    matchup = asked_of(member).filter(pk=lists).first()
    if matchup is None:
        raise Refused("You aren't asked about these lists, so your answer was not kept.")
    winner = {**sides_for(member, matchup), "tie": "tie"}[choice]
    Preference.objects.update_or_create(matchup=matchup, member=member, defaults={"winner": winner})


def undo_preference(*, member: Member) -> Matchup:
    """Takes back the member's last answer, and returns the lists that it was about."""
    last = member.preferences.filter(matchup__in=asked_of(member)).order_by("pk").last()
    if last is None:
        raise Refused("There is nothing to undo.")
    last.delete()
    return last.matchup
