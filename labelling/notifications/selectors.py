from core.errors import BadInput
from labelling.notifications.models import Channel


def get_channel(name: str) -> Channel:
    if channel := Channel.objects.filter(name=name).first():
        return channel
    raise BadInput(f"There is no channel named {name}.", in_terminal="`qrelgate channels` lists them.")
