"""Requests that nobody means, made from the API's schema and from the pages' own forms."""

import re
import traceback
from html.parser import HTMLParser
from http.cookies import SimpleCookie
from urllib.parse import urljoin

from django.db import transaction
from django.test import Client

from jobs.models import Job
from tests.support.waiting_jobs import run_waiting_jobs

# These take an address, a file's path or code to load, which must never be made up.
LEFT_OUT = re.compile(r"/endpoints/|/engines/|/synthetic/|/judges/new/|^/demo/")


def pinned(path, data):
    """Whatever else is sent, a judge that is asked for is the mock."""
    name = "judge" if "/side-by-side/" in path else "spec"
    return {**data, name: "mock"} if isinstance(data, dict) and name in data else data


class Sender:
    """Sends a request, does the jobs that it starts, notes any crash, and undoes it all."""

    def __init__(self, user):
        self.client, self.crashes, self.sent = Client(raise_request_exception=False), {}, 0
        self.client.force_login(user)
        self.login = self.client.cookies.output(attrs=[], header="")

    def __call__(self, method, path, *sent, **options):
        assert not LEFT_OUT.search(path)
        self.client.cookies = SimpleCookie(self.login)
        self.sent += 1
        asked = f"{method} {path[:150]!a} {sent!a:.400} {options!a:.200}"
        with transaction.atomic():
            reply = getattr(self.client, method)(path, *sent, **options)
            if reply.status_code >= 500:
                _, error, trace = reply.exc_info
                frames = [f for f in traceback.extract_tb(trace) if "site-packages" not in f.filename]
                place = f"{frames[-1].filename}:{frames[-1].lineno}" if frames else path[:150]
                self.crashes.setdefault((type(error), place), f"{error!a:.200} at {place}: {asked}")
            elif reply.status_code in (202, 302) and "/jobs/" not in path:
                run_waiting_jobs()
                for job in Job.objects.filter(message__contains="unexpected"):
                    self.crashes.setdefault((job.task, job.message), f"{job.message}: {asked}")
            transaction.set_rollback(True)
        return reply


class Forms(HTMLParser):
    """A page's forms as (method, address, fields), once for each named button, filled in. A file is None."""

    def __init__(self, path, html):
        super().__init__()
        self.path, self.found, self.fields, self.buttons, self.select = path, [], {}, [], None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, value, kind = given.get("name"), given.get("value"), given.get("type")
        if tag == "form":
            self.target = given.get("method", "get").lower(), urljoin(self.path, given.get("action"))
            self.fields, self.buttons = {}, []
        elif tag == "option" and value and (not self.fields.get(self.select) or "selected" in given):
            self.fields[self.select] = value
        elif tag == "button":
            self.buttons.append({name: value or ""} if name else {})
        elif tag in ("input", "select", "textarea") and name not in (None, "csrfmiddlewaretoken"):
            self.select = name
            usual = "on" if kind == "checkbox" else "1" if "required" in given and tag != "select" else ""
            self.fields.setdefault(name, value or usual)
            if kind == "file":
                self.fields[name] = None

    def handle_data(self, data):
        if self.lasttag == "textarea" and data.strip() and self.fields.get(self.select) in ("", "1"):
            self.fields[self.select] = data

    def handle_endtag(self, tag):
        if tag == "form" and self.target[0] != "dialog":
            self.found += [(*self.target, {**self.fields, **button}) for button in self.buttons or [{}]]


def spoilt(fields, odd):
    """The fields with each in turn left out, or given each odd value."""
    yield fields
    for name in fields:
        yield {key: value for key, value in fields.items() if key != name}
        yield from ({**fields, name: value} for value in odd)
