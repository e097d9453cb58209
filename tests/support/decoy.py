"""A server on loopback that nothing should ever connect to."""

from socketserver import BaseRequestHandler, ThreadingTCPServer


class _Noting(BaseRequestHandler):
    def handle(self):
        self.server.visits.append(self.request.recv(200))


class Decoy(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Noting)
        self.url, self.visits = f"http://127.0.0.1:{self.server_address[1]}", []
