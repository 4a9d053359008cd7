"""Images in a message, which go by address. The endpoint fetches them, and qrelgate never does."""

import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

# Groq takes no more in one call.
MOST_IMAGES = 5
# What servers say when the model takes no images, or when one can't be fetched or read.
IMAGE_TROUBLE = re.compile(
    r"image|vision|multi-?modal|media|download|fetch|rejected the request", re.IGNORECASE
)


def with_images(text: str, addresses: Sequence[str]) -> str | list[dict[str, Any]]:
    """A message's content. Addresses are escaped as a browser would."""
    urls = [quote(address.strip(), safe="%/:?#&=[]*,+@;$!'()~") for address in addresses]
    parts = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return [{"type": "text", "text": text}, *parts] if parts else text


def text_of(message: Mapping[str, Any]) -> str:
    """A message's text, without its images."""
    content = message["content"]
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def readable(message: Mapping[str, Any]) -> str:
    """A message's text, and then a line for each of its images."""
    parts = [] if isinstance(message["content"], str) else message["content"][1:]
    return "\n".join([text_of(message), *(f"[image at {part['image_url']['url']}]" for part in parts)])


def most_image_tokens(body: bytes, model: str) -> int:
    """Allows for a request's images in a budget. GPT-4o mini counts up to 48,169 tokens for one."""
    return body.count(b'{"type":"image_url"') * (50_000 if "4o-mini" in model else 6000)
