"""A bad line between a page and a test's own server: a TCP relay that delays, drops and hangs."""

import contextlib
import socket
import threading


class Relay:
    """`server` is the address that it passes connections on to, or None to refuse them."""

    def __init__(self):
        self.server, self._links, self._hung = None, [], set()
        self._flowing = {"up": threading.Event(), "down": threading.Event()}
        for event in self._flowing.values():
            event.set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    @contextlib.contextmanager
    def delaying(self, direction):
        """What goes "up" to the server, or comes "down" from it, waits until the block ends."""
        self._flowing[direction].clear()
        try:
            yield
        finally:
            self._flowing[direction].set()

    @contextlib.contextmanager
    def cut(self):
        """Drops every connection, and refuses new ones until the block ends."""
        server, self.server = self.server, None
        self.drop()
        try:
            yield
        finally:
            self.server = self.server or server

    def drop(self):
        links, self._links = self._links, []
        for end in links:
            _shut(end)

    def hang(self):
        """The open connections stay open, and carry nothing from now on."""
        self._hung |= set(self._links)

    def close(self):
        self.server = None
        _shut(self._listener)
        self.drop()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                if not (server := self.server):
                    _shut(near)
                    continue
                far = socket.create_connection(("127.0.0.1", int(server.split(":")[1])))
                self._links += [near, far]
                for route in (near, far, "up"), (far, near, "down"):
                    threading.Thread(target=self._pass_on, args=route, daemon=True).start()

    def _pass_on(self, source, sink, direction):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                self._flowing[direction].wait()
                if source not in self._hung:
                    sink.sendall(data)
        if source not in self._hung:
            _shut(sink)


def _shut(end):
    with contextlib.suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()
