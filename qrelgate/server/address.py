import errno
import ipaddress
import socket

from core.errors import BadInput, Failure


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Failure(f"Port {port} on {host} is in use. Choose another with --port.") from error
        raise BadInput(f"Can't listen on {host}, port {port}: {error.strerror}.") from error


def name_in_links(host: str, listener: socket.socket) -> str:
    if ipaddress.ip_address(listener.getsockname()[0]).is_unspecified:
        return socket.gethostname()
    return f"[{host}]" if ":" in host else host


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback
