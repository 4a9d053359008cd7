"""A stand-in for a language model: an OpenAI-compatible endpoint on loopback that grades by shared words."""

import json
import random
import re
import threading
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field

from tests.support.http_server import DROP_CONNECTION, running_service

REASON = "It has that many of the query's words."
# How often each model guesses. The same model always gives a pair the same grade.
GUESSES = {"good": 0.01, "fair": 0.3, "poor": 0.9}
# For tests that need a model whose price the product knows.
ALIASES = {"gpt-4o": "good"}


def model_grade(model, query, document, top):
    """The grade from 0 to `top` that a model gives to these texts."""
    model = ALIASES.get(model, model)
    chance = random.Random(f"{model} {query} {document}")
    if chance.random() < GUESSES[model]:
        return chance.randint(0, top)
    asked, held = (set(re.findall(r"\w+", text.lower())) for text in (query, document))
    return round(top * len(asked & held) / max(len(asked), 1))


def model_grades(model, data):
    """The grade that a model gives to each pair of some generated data."""
    return {
        (query, document): model_grade(model, data.queries[query], data.documents[document], data.grades - 1)
        for query, document in data.truth
    }


def completion(content='{"reason": "Fits.", "grade": 2}', finish="stop", model="m-1", **message):
    """A chat completion of 110 tokens, as `(status, headers, body)`."""
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    return 200, {}, {"model": model, "choices": [choice], "usage": usage}


def error(status, message="No.", code=None, headers=None):
    """An error as OpenAI words one, as `(status, headers, body)`."""
    return status, headers or {}, {"error": {"message": message, "type": code, "code": code}}


THROTTLED = error(429, "Slow down.", "rate_limit_exceeded", {"Retry-After-Ms": "100"})
# Each makes a reply from the model's name. The numbers in them are bait for a careless parser.
FAULTS = {
    "throttled": lambda model: THROTTLED,
    "server_error": lambda model: error(500, code="server_error"),
    "dropped": lambda model: DROP_CONNECTION,
    "proxy_page": lambda model: (200, {"Content-Type": "text/html"}, b"<h1>Back in 3 minutes</h1>"),
    "cut_short": lambda model: completion('{"reason": "Only 1 of', "length", model),
    "off_scale": lambda model: completion('{"reason": "Superb.", "grade": 99}', model=model),
    "prose": lambda model: completion("Perhaps a 2, perhaps not.", model=model),
}


@dataclass(slots=True)
class StandIn:
    """Serves the models `good`, `fair` and `poor`, and `good` as `gpt-4o`. Set a field at any time."""

    url: str = ""
    # Seconds for each reply.
    latency: float = 0
    # The share of calls that meet one of `FAULTS`.
    fault_rate: float = 0
    # Calls beyond this many at once are throttled.
    max_in_flight: float = float("inf")
    out_of_quota: bool = False
    # Replies name their model as MODEL-SNAPSHOT.
    snapshot: str = "2024-01-01"
    # With `{"good": "poor"}`, the poor model answers under the good one's name.
    swap: dict = field(default_factory=dict)
    # Counts `requests`, `answered`, `over_limit`, and each fault by its name.
    calls: Counter = field(default_factory=Counter)
    _in_flight: int = 0
    _times_asked: Counter = field(default_factory=Counter)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def spec(self, model="good"):
        """The spec of a judge that asks this model."""
        return f"openai={model},base_url={self.url}"

    def reply(self, request):
        if request.path != "/v1/chat/completions":
            return 404, {}
        if (reply := self._complete(request.body["model"], request.body["messages"])) is DROP_CONNECTION:
            return reply
        status, headers, body = reply
        return status, body, headers

    def _complete(self, model, messages):
        with self._lock:
            self.calls["requests"] += 1
            if model not in GUESSES | ALIASES:
                return error(404, f"There is no model {model}.", "model_not_found")
            if self.out_of_quota:
                return error(429, "The quota is spent.", "insufficient_quota")
            if self._in_flight >= self.max_in_flight:
                self.calls["over_limit"] += 1
                return THROTTLED
            self._in_flight += 1
            fault = self._draw_fault(messages[-1]["content"])
        time.sleep(self.latency)
        with self._lock:
            self._in_flight -= 1
            self.calls[fault or "answered"] += 1
        name = f"{model}-{self.snapshot}"
        if fault:
            return FAULTS[fault](name)
        answer = {"reason": REASON, "grade": grade_for(self.swap.get(model, model), messages)}
        return completion(json.dumps(answer), model=name)

    def _draw_fault(self, question):
        """Seeded by the question and its attempt, so that the order of calls makes no difference."""
        self._times_asked[question] += 1
        chance = random.Random(f"{self._times_asked[question]} {question}")
        return chance.choice(list(FAULTS)) if chance.random() < self.fault_rate else None


def grade_for(model, messages):
    """Reads the scale from the instructions, and the last query and document from between their tags."""
    prompt = "\n".join(message["content"] for message in messages)
    top = int(re.findall(r"whole number from 0 to (\d+)", prompt)[-1])
    query, fields = (re.findall(f"<{tag}>\n([^<]*)\n</{tag}>", prompt)[-1] for tag in ("query", "document"))
    return model_grade(model, query, re.sub(r"(?m)^\w+: ", "", fields), top)


@contextmanager
def running_stand_in():
    stand_in = StandIn()
    with running_service(stand_in.reply) as service:
        stand_in.url = f"{service.url}/v1"
        yield stand_in
