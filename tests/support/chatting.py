"""One conversation with a scripted endpoint."""

from asgiref.sync import async_to_sync

from calibration.judges.prompt import on_scale
from llm.chat import Chat
from llm.model import Model

MESSAGES = [{"role": "user", "content": "Grade it."}]


def with_chat(endpoint, use, budget=None, **options):
    async def run():
        async with Chat(
            Model.of("m", {"base_url": endpoint.url, "retries": 1, **options}), budget=budget
        ) as chat:
            return await use(chat)

    return async_to_sync(run)()


def read(reply):
    return on_scale(reply.get("grade"), reply.get("reason"), range(4))


def ask(chat, messages=MESSAGES):
    return chat.ask(messages, {}, read)


async def settle(chat):
    await chat.probe(MESSAGES, {}, read)
