"""Controls the server that replays real models' grades. It comes with the reference data."""

import json
from urllib.request import urlopen


class Replay:
    def __init__(self, url: str) -> None:
        self.url = url

    def control(self, **settings: object) -> None:
        urlopen(self.url.replace("/v1", "/control"), json.dumps(settings).encode()).close()
