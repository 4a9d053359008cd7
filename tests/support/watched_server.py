"""A server that shares the test's transaction, and notes what each request wrote."""

import re
import socket
import threading
from dataclasses import dataclass, field
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

import pytest
from django.core.handlers.wsgi import WSGIHandler
from django.db import connections

WRITE = re.compile(r'\s*(?:INSERT (?:OR \w+ )?INTO|UPDATE|DELETE FROM) "?(?!submissions_)(\w+)', re.I)
# A page asks for this to learn that its form has been acted on.
FIRST_IS_DONE = "/first-is-done"


@dataclass
class Post:
    status: int = 0
    headers: dict = field(default_factory=dict)
    body: bytes = b""
    tables_written: set = field(default_factory=set)


class WatchedApp:
    """Holds back the reply to a form until its second copy is in, as on a slow network."""

    def __init__(self):
        self.django, self.connection, self.lock = WSGIHandler(), connections["default"], threading.Lock()
        self.forget()

    def forget(self):
        self.posts, self.first, self.second = [], threading.Event(), threading.Event()

    def __call__(self, environ, start_response):
        if environ["PATH_INFO"] == FIRST_IS_DONE:
            self.first.wait(30)
            start_response("200 OK", [])
            return [b""]
        post, started = Post(), []

        def note(execute, sql, *rest):
            post.tables_written.update(found[1] for found in [WRITE.match(sql)] if found)
            return execute(sql, *rest)

        with self.lock, self.connection.execute_wrapper(note):
            connections["default"] = self.connection
            response = self.django(environ, lambda *reply: started.extend(reply))
            post.status, post.headers, post.body = int(started[0][:3]), dict(started[1]), b"".join(response)
            response.close()
        if environ["REQUEST_METHOD"] == "POST" and environ.get("HTTP_SEC_FETCH_MODE") == "navigate":
            self.posts.append(post)
            (self.first if len(self.posts) == 1 else self.second).set()
            self.second.wait(30)
        start_response(*started)
        return [post.body]


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


class QuietHandler(WSGIRequestHandler):
    def log_message(self, *details):
        pass


@pytest.fixture
def watched_server(db, monkeypatch):
    app = WatchedApp()
    server = make_server("127.0.0.1", 0, app, Server, QuietHandler)
    app.url = f"http://127.0.0.1:{server.server_port}"

    def refuse(*details, **options):
        raise OSError("This test has no network.")

    # Whatever address a form is filled in with, or offers by default, nothing is sent to it.
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    app.connection.inc_thread_sharing()
    # Django would close a connection that is still in a transaction when a request ends.
    monkeypatch.setattr(app.connection, "close_if_unusable_or_obsolete", lambda: None)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield app
    server.shutdown()
    server.server_close()
    app.connection.dec_thread_sharing()
