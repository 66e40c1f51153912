"""A TCP relay on loopback in front of a service, which counts the bytes that pass either way."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit


class Handler(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.create_connection(self.server.upstream) as upstream:
            other = {self.request: upstream, upstream: self.request}
            while data := (source := select.select(other, [], [])[0][0]).recv(1 << 20):
                if source is self.request:
                    data = self.server.rewrite(data)
                self.server.counts.append(len(data))
                other[source].sendall(data)


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def take_count(self):
        """The bytes since the last call."""
        counts, self.counts = self.counts, []
        return sum(counts)


@contextmanager
def relay_to(service, rewrite=lambda data: data):
    """`rewrite` sees what the client sends, as it comes. A request starts a new read."""
    address = urlsplit(service.url)
    with Relay(("127.0.0.1", 0), Handler) as relay:
        relay.upstream, relay.rewrite, relay.counts = (address.hostname, address.port), rewrite, []
        relay.url = f"http://127.0.0.1:{relay.server_address[1]}"
        threading.Thread(target=relay.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield relay
        finally:
            relay.shutdown()
