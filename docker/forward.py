"""forward.py PORT...: passes connections to PORT + 10000, on any address, on to 127.0.0.1:PORT.

Flink's REST listens on its node's own address alone, which is loopback here, where no published port arrives.
The types are in comments because some tags of apache/hadoop have only Python 2.
"""

import socket
import sys
import threading


def pour(source, sink):  # type: (socket.socket, socket.socket) -> None
    try:
        for data in iter(lambda: source.recv(65536), b""):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)
    except socket.error:
        sink.close()


def serve(port):  # type: (int) -> None
    listener = socket.socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.bind(("", port + 10000))
    listener.listen(64)
    while True:
        outside = listener.accept()[0]
        try:
            inside = socket.create_connection(("127.0.0.1", port))
        except socket.error:
            outside.close()
            continue
        threading.Thread(target=pour, args=(outside, inside)).start()
        threading.Thread(target=pour, args=(inside, outside)).start()
        del outside, inside  # each closes once both threads have let go of it


for argument in sys.argv[1:]:
    threading.Thread(target=serve, args=(int(argument),)).start()
