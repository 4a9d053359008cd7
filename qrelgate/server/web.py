"""gunicorn, on a socket that `serve` has opened."""

import socket
import sys
import time
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.workers.gthread import ThreadWorker

from qrelgate.server.supervisor import SECONDS_TO_WIND_UP, end_with_supervisor

SECONDS_A_CONNECTION, LONGEST_WAIT = 0.0003, 0.003


class SharingWorker(ThreadWorker):  # type: ignore[misc]
    """A web process that lets one with fewer connections accept a new one first.

    Otherwise the same process wins nearly every connection, keeps them alive, and uses one core for them all.
    """

    def accept(self, listener: socket.socket) -> None:
        time.sleep(min(self.nr_conns * SECONDS_A_CONNECTION, LONGEST_WAIT))
        super().accept(listener)


class WebServer(BaseApplication):  # type: ignore[misc]
    def __init__(self, descriptor: int, processes: int) -> None:
        self.options = {
            "bind": f"fd://{descriptor}",
            "workers": processes,
            "worker_class": SharingWorker,
            # Threads keep a long download or a wait for the database from holding up annotators.
            "threads": 8,
            # Longer than an annotator's usual pause, and than the idle time of common load balancers.
            "keepalive": 75,
            "timeout": 120,
            "graceful_timeout": SECONDS_TO_WIND_UP - 3,
            "limit_request_line": 8190,
            # Each process imports the app itself, because polars starts threads that a fork would lose.
            "preload_app": False,
            "control_socket_disable": True,
            "loglevel": "warning",
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        from qrelgate.wsgi import application

        return application


if __name__ == "__main__":
    end_with_supervisor()
    WebServer(*map(int, sys.argv[1:])).run()
