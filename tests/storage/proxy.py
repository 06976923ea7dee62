"""Passes HTTP requests on to a port of loopback, and spoils those that a test chooses."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from servers import request


class Exchange(BaseHTTPRequestHandler):
    """One request. Its connection closes without a reply unless `answer` is called."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.line = f"{self.command} {self.path}"
        self.close_connection = True
        self.server.seen.append(self.line)
        self.server.rule(self)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve  # noqa: N815

    def handle(self):
        with suppress(OSError):
            super().handle()

    def log_message(self, *_):
        pass

    def forward(self):
        """Gives the arguments of `answer`."""
        del self.headers["Expect"]
        reply, body = request(self.server.target, self.command, self.path, self.body, self.headers)
        return reply.status, body, reply.getheaders()

    def answer(self, status, body=b"", headers=(), cut=False):
        self.send_response_only(status)
        framing = {"content-length": len(body)}
        if self.command == "HEAD":
            framing = {}
        for name, value in ({name.lower(): value for name, value in headers} | framing).items():
            if name not in ("connection", "transfer-encoding"):
                self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body[: len(body) // 2] if cut else body)
        self.close_connection = cut

    def relay(self):
        self.answer(*self.forward())

    def cut_short(self):
        self.answer(*self.forward(), cut=True)

    def lose_reply(self):
        self.forward()


class Proxy(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, target, tls=None):
        super().__init__(("127.0.0.1", 0), Exchange)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.target = target
        self.rule = Exchange.relay
        # As "METHOD /path?query".
        self.seen = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def spoil_once(self, fault, chooses=lambda exchange: True):
        """Applies `fault` to each chosen request but not to its repetition, and lists them."""
        spoiled = []
        owed = set()

        def rule(exchange):
            key = (exchange.line, exchange.headers["Range"], exchange.body)
            if key in owed or not chooses(exchange):
                owed.discard(key)
                exchange.relay()
            else:
                owed.add(key)
                spoiled.append(exchange.line)
                fault(exchange)

        self.rule = rule
        return spoiled
