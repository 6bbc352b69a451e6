"""A chat endpoint on loopback that gives the replies of a script."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

KEY = "sk-test-0123456789"
SILENCE = object()  # no answer until the test ends

SHOP = '''
    --- shop/refunds.py
    from shop.ledger import post

    def refund(order):
        """Gives the money back."""
        return post(-order.total, "money returned to the customer")

    def refund_window():
        return 30
    --- shop/ledger.py
    def post(amount, label):
        return (amount, label)
    --- shop/promo/coupons.py
    class Coupon:
        def expires(self):
            return None

        def apply(self, total):
            return total * 0.9
    --- shop/mail.py
    def send(to):
        return to
    --- .env
    PASSWORD=hunter2-refund
'''


class Status(NamedTuple):
    code: int
    message: str = "no"


class CutOff(NamedTuple):
    text: str


class Server(ThreadingHTTPServer):
    """A reply is JSON, text, raw bytes, one of the above, or a function of the request.

    The last one is repeated.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies, self.requests, self.keys = [Status(400)], [], []
        self.ended = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def script(self, *replies):
        self.replies = list(replies)
        self.requests.clear()

    @property
    def prompts(self):
        return [prompt_of(each) for each in self.requests]

    def stop(self):
        self.ended.set()
        self.shutdown()
        self.server_close()


def prompt_of(request):
    return "\n".join(message["content"] for message in request["messages"])


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request)
        server.keys.append(self.headers["Authorization"])
        reply = server.replies.pop(0) if len(server.replies) > 1 else server.replies[0]
        reply = reply(request) if callable(reply) else reply
        if reply is SILENCE:
            server.ended.wait()
        elif isinstance(reply, Status):
            # Some real servers repeat the key.
            error = {"message": f"{reply.message} ({self.headers['Authorization']})"}
            self._send(reply.code, json.dumps({"error": error}).encode())
        else:
            self._send(200, reply if isinstance(reply, bytes) else _completion(request, reply))

    def _send(self, code, body):
        self.send_response(code)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _completion(request, reply):
    is_cut_off = isinstance(reply, CutOff)
    text = reply.text if is_cut_off else reply if isinstance(reply, str) else json.dumps(reply)
    choice = {"message": {"content": text}, "finish_reason": "length" if is_cut_off else "stop"}
    usage = {"prompt_tokens": len(prompt_of(request)) // 4, "completion_tokens": 10}
    return json.dumps({"choices": [choice], "usage": usage}).encode()
