"""Recognises a form that was sent before, and encrypts its reply.

A reply can hold a token, an invite link or a session's cookie. Its key comes from the form as it was sent,
which only the browser has, so neither the database nor a backup gives it away.
"""

import hashlib
import json
import zlib
from base64 import b64decode, b64encode, urlsafe_b64encode

from cryptography.fernet import Fernet
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac

IDENTIFYING_COOKIES = (settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME)


class SentForm:
    """A form's address, fields and files. Its CSRF field differs each time that its page is shown."""

    def __init__(self, request: HttpRequest) -> None:
        sent = json.dumps([request.get_full_path(), list(request.POST.lists()), _file_digests(request)])
        self.cookies = {name: request.COOKIES.get(name, "") for name in IDENTIFYING_COOKIES}
        self.digest = _derive("digest", sent).hex()
        self.browser = _derive("browser", self.cookies[settings.CSRF_COOKIE_NAME]).hex()
        self.cipher = Fernet(urlsafe_b64encode(_derive("key", sent)))

    def encrypt(self, response: HttpResponse) -> bytes:
        reply = {
            "status": response.status_code,
            "headers": dict(response.headers),
            "content": b64encode(response.content).decode(),
            "set_cookies": {name: [cookie.value, dict(cookie)] for name, cookie in response.cookies.items()},
            "sent_cookies": self.cookies,
        }
        return self.cipher.encrypt(zlib.compress(json.dumps(reply).encode()))

    def decrypt(self, encrypted: bytes) -> HttpResponse | None:
        """Returns the reply, or None if the browser has logged in or out by some other form since."""
        reply = json.loads(zlib.decompress(self.cipher.decrypt(encrypted)))
        response = HttpResponse(b64decode(reply["content"]), status=reply["status"], headers=reply["headers"])
        for name, (value, attributes) in reply["set_cookies"].items():
            response.cookies[name] = value
            response.cookies[name].update(attributes)
        # Logging in changes both cookies, and a second click can come before or after the browser has them.
        before = reply["sent_cookies"]
        after = {n: response.cookies[n].value if n in response.cookies else before[n] for n in before}
        return response if self.cookies in (before, after) else None


def _derive(purpose: str, value: str) -> bytes:
    return salted_hmac(f"qrelgate.submissions.{purpose}", value, algorithm="sha256").digest()


def _file_digests(request: HttpRequest) -> list[tuple[str, str | None, str]]:
    digests = []
    for field, files in request.FILES.lists():
        for file in files:
            digest = hashlib.sha256()
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
            digests.append((field, file.name, digest.hexdigest()))
    return digests
