"""Getting an answer from models and servers that wrap it, cut it, reject it or keep it waiting."""

import asyncio
import json
import re
import threading
import time
from contextlib import suppress

import orjson
import pytest
from genai_prices import Usage, calc_price
from hypothesis import given
from hypothesis import strategies as st

from core.errors import BadInput
from llm.budget import Budget, OverBudget
from llm.model import find_price
from llm.pace import Pace
from llm.reply_text import Unusable, find_answer
from tests.support.chatting import ask, settle, with_chat
from tests.support.stand_in import completion, error

ANSWER = '{"reason": "Fits.", "grade": 2}'
OTHER = '{"reason": "No.", "grade": 0}'
FIELDS = ("reason", "grade")


@pytest.mark.parametrize(
    "text",
    [
        f"<reasoning>Not {OTHER}, surely.</reasoning>{ANSWER}",
        f'<thought>Maybe {{"grade": </thought>\n```json\n{ANSWER}\n```',
        f"{OTHER} perhaps.</reasoning> {ANSWER}",
        f"Here is my grade: {ANSWER}",
        f"{ANSWER}\nI hope that helps {{you}}.",
        f'It has {{"colour": "red"}}, so: {ANSWER}',
        f'{ANSWER} In short: {{"reason": "Good.", "grade": 2}}',
        '{"reason": "It fits.\nIt does.", "grade": 2}',
        'So: {"reason": "It has <thought> and } in it.", "grade": 2}',
    ],
)
def test_the_one_answer_outside_the_thinking_is_read(text):
    assert find_answer(text, FIELDS)["grade"] == 2


@pytest.mark.parametrize(
    "text",
    [
        f"{ANSWER} or {OTHER}",
        f'{ANSWER} No, wait: {{"reason": "It is',
        f'{{"answer": {ANSWER}, "but',
        f"<reasoning>It may be {ANSWER}",
        f"<thought>{ANSWER}</thought>",
        '{"a":' * 5000,
    ],
    ids=lambda text: text[:50],
)
def test_two_answers_or_a_cut_one_are_none(text):
    with pytest.raises(Unusable):
        find_answer(text, FIELDS)


def as_first_released(text):
    """The rule that freezes from 0.1.0 were proved with."""
    parts = re.fullmatch(r"\s*+(?:(?![{`]).*?</think>\s*)?(?:```(?:json)?(.*)```\s*|(.*))", text, re.DOTALL)
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(parts[1] or parts[2] or "")


PIECES = [
    ANSWER,
    OTHER,
    "<think>",
    "</think>",
    "<thought>",
    "</reasoning>",
    "```",
    "```json",
    "\n",
    "So ",
    "{",
]
SOUP = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)


@given(before=SOUP, reason=SOUP, after=SOUP, form=st.sampled_from(["%s", "```json\n%s\n```"]))
def test_a_reply_that_a_stored_freeze_could_read_gives_the_same_answer(before, reason, after, form):
    answer = form % json.dumps({"reason": reason, "grade": 1})
    for text in (
        answer,
        f"<think>{before}</think>{answer}",
        f"{before}</think>{answer}",
        before + answer + after,
    ):
        if isinstance(then := as_first_released(text), dict):
            assert find_answer(text, FIELDS) == then


def reply_format(request):
    return request.get("response_format", {}).get("type")


def test_the_probe_steps_down_from_a_schema_that_gets_an_empty_object(endpoint):
    endpoint.reply = lambda request: completion("{}" if reply_format(request) == "json_schema" else ANSWER)
    with_chat(endpoint, settle)
    assert reply_format(endpoint.requests[-1]) == "json_object"


def test_one_bad_reply_does_not_change_what_the_probe_finds(endpoint):
    replies = iter([completion("Hm."), completion()])
    endpoint.reply = lambda request: next(replies)
    with_chat(endpoint, settle)
    assert reply_format(endpoint.requests[-1]) == "json_schema"


def test_the_probe_quotes_a_model_that_never_answers(endpoint):
    endpoint.reply = lambda request: completion("I would give it a 3.")
    with pytest.raises(BadInput, match="It replied: “I would give it a 3"):
        with_chat(endpoint, settle)
    assert reply_format(endpoint.requests[-1]) is None


def groq_error(generated):
    body = {"message": "Failed to generate JSON.", "code": "json_validate_failed"}
    return 400, {}, {"error": {**body, "failed_generation": generated}}


@pytest.mark.parametrize("rejection", [error(400, "Content Exists Risk"), groq_error("{reason")])
@pytest.mark.parametrize("answers_others", [True, False])
def test_a_400_is_the_pairs_own_if_the_endpoint_answers_others(endpoint, rejection, answers_others):
    async def probe_and_ask(chat):
        await settle(chat)
        endpoint.reply = lambda r: completion() if answers_others and "Risky" not in str(r) else rejection
        return await ask(chat, [{"role": "user", "content": "Risky"}])

    answer = with_chat(endpoint, probe_and_ask)
    assert (answer.value, answer.fault) == (None, not answers_others)
    assert rejection[2]["error"]["message"] in answer.failure


def limits_sent(endpoint):
    return [request["max_tokens"] for request in endpoint.requests]


@pytest.mark.parametrize(
    "cut",
    [
        completion("<think>Well", finish="length"),
        error(400, "Could not finish the message because max_tokens was reached."),
        groq_error("max completion tokens reached before generating a valid document"),
    ],
)
def test_a_cut_off_reply_gets_more_room_unless_the_user_set_the_limit(endpoint, cut):
    endpoint.reply = lambda request: cut if request["max_tokens"] < 3000 else completion()
    assert (with_chat(endpoint, ask).value.grade, limits_sent(endpoint)) == (2, [400, 2000, 8000])
    endpoint.requests.clear()
    assert "cut off" in with_chat(endpoint, ask, max_tokens=400).failure
    assert set(limits_sent(endpoint)) == {400}


def counted(reply, sent=100, written=10, details=None, **body):
    usage = {"prompt_tokens": sent, "completion_tokens": written, "prompt_tokens_details": details}
    return 200, {}, {**reply[2], "usage": usage, **body}


def test_a_model_that_never_stops_is_given_the_most_room_once(endpoint):
    endpoint.reply = lambda request: counted(completion("And", "length"), written=request["max_tokens"])
    assert "cut off" in with_chat(endpoint, ask).failure
    assert limits_sent(endpoint) == [400, 2000, 8000]


def test_room_that_the_model_lacks_leaves_the_reply_cut_off(endpoint):
    too_large = error(400, "max_tokens is too large")
    endpoint.reply = lambda r: completion("And", "length") if r["max_tokens"] == 400 else too_large
    answer = with_chat(endpoint, ask)
    assert ("cut off" in answer.failure, answer.fault) == (True, False)


def test_a_402_with_a_wait_passes(endpoint):
    replies = iter([error(402, "In-flight budget exhausted.", headers={"Retry-After": "0.01"})] * 3)
    endpoint.reply = lambda request: next(replies, completion())
    assert with_chat(endpoint, ask).value.grade == 2


def test_cache_writes_are_paid_for_and_reserved(endpoint):
    listed = calc_price(Usage(input_tokens=900, cache_write_tokens=800), "claude-sonnet-4-5").total_price
    price = find_price("claude-sonnet-4-5", "http://localhost/v1")
    assert price(900, 0, 0) < price(900, 0, 0, 800) == pytest.approx(float(listed))

    endpoint.reply = lambda request: counted(completion(), details={"cache_write_tokens": 80})
    prices = {"input_price": 1000, "output_price": 0}
    assert with_chat(endpoint, ask, **prices).cost == pytest.approx(0.12)
    size = int(endpoint.headers[0]["Content-Length"])
    with pytest.raises(OverBudget):
        with_chat(endpoint, ask, Budget(max_cost=size / 1000 * 1.2), **prices)


def ollama(context, tokens_in, **body):
    """Drops the oldest messages but the system's until the rest fit, and then cuts."""

    def reply(request):
        system, *rest = (tokens_in(message["content"]) + 4 for message in request["messages"])
        while len(rest) > 1 and system + sum(rest) > context:
            rest.pop(0)
        return counted(completion(), sent=min(system + sum(rest), context), **body)

    return reply


def prompt(word, examples, example_words, document_words):
    example = [{"role": "user", "content": word * example_words}, {"role": "assistant", "content": ANSWER}]
    question = {"role": "user", "content": word * document_words}
    return [{"role": "system", "content": "Grade it."}, *example * examples, question]


def english(text):
    return len(text) // 4


def chinese(text):
    return len(text) * 2 // 3


@pytest.mark.parametrize(
    ("server", "messages", "is_cut"),
    [
        (ollama(2048, english), prompt("water ", 8, 400, 100), True),
        (ollama(2048, english), prompt("water ", 1, 3000, 100), True),
        (ollama(2048, chinese), prompt("水的沸点", 0, 0, 2000), True),
        (ollama(2048, chinese), prompt("お湯の温度", 4, 400, 20), True),
        (ollama(2048, chinese), prompt("水的沸点", 0, 0, 700), False),
        (ollama(2048, english, system_fingerprint="fp_ollama"), prompt("water ", 8, 150, 150), True),
        (ollama(2048, chinese, system_fingerprint="fp_ollama"), prompt("水的沸点", 0, 0, 800), True),
        (ollama(2048, english, system_fingerprint="fp_ollama"), prompt("water ", 8, 140, 100), False),
    ],
)
def test_a_prompt_that_was_cut_in_silence_is_seen(endpoint, server, messages, is_cut):
    endpoint.reply = server
    answer = with_chat(endpoint, lambda chat: ask(chat, messages))
    assert (answer.value is None, "dropped the rest" in answer.failure) == (is_cut, is_cut)


def test_a_server_that_takes_calls_in_turn_answers_them_all(endpoint):
    turn = threading.Lock()

    def reply(request):
        with turn:
            time.sleep(0.04)
        return completion()

    async def ask_many(chat):
        return await asyncio.gather(*(ask(chat) for _ in range(40))), chat.pace.limit

    endpoint.reply = reply
    answers, limit = with_chat(endpoint, ask_many, timeout=0.3, retries=8)
    assert all(answer.value for answer in answers)
    assert limit < 8


def test_a_stray_timeout_does_not_slow_a_healthy_endpoint():
    pace = Pace(256)
    for _ in range(600):
        pace.answered({}, 100)
    pace.delayed(answers_before=0, share=0.5)
    assert pace.limit == 256
