"""Runs a command beside a web server on the loopback. Start it under `unshare -n`, where nothing else can be reached.

    with_server.py FOLDER COMMAND...
"""

import fcntl
import functools
import http.server
import socket
import struct
import subprocess
import sys
import threading

PORT = 8000
SET_INTERFACE_FLAGS = 0x8914
UP = 1

if __name__ == "__main__":
    # A new network namespace starts with its loopback down.
    fcntl.ioctl(socket.socket(), SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=sys.argv[1])
    server = http.server.ThreadingHTTPServer(("127.0.0.1", PORT), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.exit(subprocess.run(sys.argv[2:]).returncode)
