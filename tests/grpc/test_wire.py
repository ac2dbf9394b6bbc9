"""HTTP/2 and gRPC's framing, from a client that controls every frame."""

import contextlib
import os
import random
import signal
import socket
import struct
import urllib.parse
from collections import defaultdict
from pathlib import Path

import h2.config
import h2.connection
import h2.events
import h2.settings
from broker import PATIENCE, until
from daemon_case import DaemonTest

OK, INVALID_ARGUMENT, DEADLINE_EXCEEDED, RESOURCE_EXHAUSTED = 0, 3, 4, 8
UNIMPLEMENTED, UNAVAILABLE = 12, 14
SNAP, WINNING = 2, 4
EMPTY = bytes(5)  # A message with no fields.
# This gives the least limits: 32 calls and 16 connections.
SMALL = ("--memory-limit=256M",)


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def proof_request(kind, miner, vanilla=b"vanilla", more=b""):
    return field(1, field(2, kind) + field(11, vanilla) + field(21, miner) + more)


def prefix(size):
    return struct.pack(">BI", 0, size)


def framed(message):
    return prefix(len(message)) + message


class Peer:
    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE)
        self.socket.connect(str(path))
        self.h2 = h2.connection.H2Connection(h2.config.H2Configuration(header_encoding="ascii"))
        self.headers, self.bodies = defaultdict(dict), defaultdict(bytes)
        self.resets, self.has_goaway, self.is_closed = {}, False, False
        self.h2.initiate_connection()

    def flush(self):
        with contextlib.suppress(BrokenPipeError):
            self.socket.sendall(self.h2.data_to_send())

    def read_until(self, condition):
        while not condition():
            assert not self.is_closed, "the service closed the connection"
            self.flush()
            data = b""
            with contextlib.suppress(ConnectionResetError):
                data = self.socket.recv(1 << 16)
            self.is_closed = not data
            for event in self.h2.receive_data(data) if data else ():
                self.take(event)

    def take(self, event):
        if isinstance(event, (h2.events.ResponseReceived, h2.events.TrailersReceived)):
            self.headers[event.stream_id].update(event.headers)
        elif isinstance(event, h2.events.DataReceived):
            self.bodies[event.stream_id] += event.data
            self.h2.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
        elif isinstance(event, h2.events.StreamReset):
            self.resets[event.stream_id] = event.error_code
        elif isinstance(event, h2.events.ConnectionTerminated):
            self.has_goaway = True

    def open(self, method, more=None):
        stream = self.h2.get_next_available_stream_id()
        headers = {
            ":method": "POST",
            ":scheme": "http",
            ":authority": "localhost",
            ":path": f"/cuzk.v1.ProvingEngine/{method}",
            "content-type": "application/grpc",
        }
        self.h2.send_headers(stream, list((headers | (more or {})).items()))
        return stream

    def send(self, stream, data, end=True, piece=16384):
        for start in range(0, len(data), piece):
            self.read_until(lambda: self.h2.local_flow_control_window(stream) >= piece)
            self.h2.send_data(stream, data[start : start + piece])
        if end:
            self.h2.end_stream(stream)
        self.flush()

    def finish(self, stream):
        """Gives the status and its message."""
        headers = self.headers[stream]
        self.read_until(lambda: "grpc-status" in headers)
        return int(headers["grpc-status"]), urllib.parse.unquote(headers.get("grpc-message", ""))

    def start(self, method, data, more=None):
        stream = self.open(method, more)
        self.send(stream, data)
        return stream

    def call(self, method, data=EMPTY, more=None):
        return self.finish(self.start(method, data, more))


class Wire(DaemonTest):
    def connect(self):
        peer = Peer(self.socket)
        self.addCleanup(peer.socket.close)
        return peer

    def start(self, *options):
        self.serve(*SMALL, *options)
        return self.connect()

    def assert_refused(self, outcome, code, cause):
        self.assertEqual(outcome[0], code, outcome)
        self.assertIn(cause, outcome[1])

    def spooled_sizes(self):
        sizes = []
        for link in Path(f"/proc/{self.service.pid}/fd").iterdir():
            with contextlib.suppress(FileNotFoundError):
                if os.readlink(link).endswith("(deleted)"):
                    sizes.append(link.stat().st_size)
        return sizes

    def test_malformed_messages_are_refused_and_the_connection_goes_on(self):
        peer = self.start()
        good = proof_request(SNAP, 1)
        for data, cause in (
            (b"", "the call has no message"),
            (bytes(4), "the call has no message"),
            (framed(good)[:-1], f"ends after {len(good) - 1} of its {len(good)} bytes"),
            (framed(good) * 2, "takes one message"),
            (b"\1" + framed(good)[1:], "is compressed"),
            (framed(good[:-1]), "at byte 0: a field is longer than its message"),
            (framed(good + b"\0\0"), f"at byte {len(good)}: a field has the number 0"),
            (framed(b"\x10" + b"\xff" * 11), "cut short or too long"),
            (framed(b"\x13"), "unknown wire type"),
            (framed(field(1, 7)), "field 1, submit, has the wrong wire type"),
            (framed(good * 2), "submit is given twice"),
            (framed(field(1, field(21, b"1000"))), "field 21, miner_id, has the wrong wire type"),
            (framed(field(2, 0) * 70000), "too many fields"),
        ):
            with self.subTest(cause):
                self.assert_refused(peer.call("Prove", data), INVALID_ARGUMENT, cause)
        self.assertEqual(peer.call("Prove", framed(good))[0], OK)

    def test_unknown_fields_and_any_division_into_frames_are_accepted(self):
        peer = self.start()
        unknown = field(99, 1) + field(98, b"x") + b"\x35" + bytes(4) + b"\x39" + bytes(8)
        stream = peer.open("Prove", {"content-type": "application/grpc+proto"})
        peer.send(stream, framed(proof_request(SNAP, 1, more=unknown) + unknown), piece=1)
        self.assertEqual(peer.finish(stream)[0], OK)
        self.assertEqual(self.steps(), [(1, 0)])

    def test_a_repeat_is_recognised_whatever_the_order_of_its_fields(self):
        peer = self.start()
        fields = [field(2, SNAP), field(21, 1), field(11, b"ab") + field(11, b"c")]
        other = [*fields[:2], field(11, b"a") + field(11, b"bc")]
        for parts, proofs in ((fields, 1), (fields[::-1], 1), (other, 2)):
            self.assertEqual(peer.call("Prove", framed(field(1, b"".join(parts))))[0], OK)
            self.assertEqual(len(self.steps()), proofs)

    def test_bad_headers_are_refused(self):
        peer = self.start()
        self.assert_refused(peer.call("Pro%ve"), UNIMPLEMENTED, "ProvingEngine/Pro%ve")
        for more, cause in (
            ({":method": "GET"}, "only gRPC"),
            ({"content-type": "application/grpc-web"}, "only gRPC"),
            ({"grpc-timeout": "5"}, "grpc-timeout is malformed"),
            ({"grpc-timeout": "123456789S"}, "grpc-timeout is malformed"),
        ):
            self.assert_refused(peer.call("GetStatus", more=more), INVALID_ARGUMENT, cause)
        self.assertEqual(peer.call("GetStatus", more={"grpc-timeout": "99999999H"})[0], OK)

    def test_an_oversized_message_is_refused_before_it_is_sent(self):
        peer = self.start()
        for method, limit in (("Prove", 128 << 20), ("AwaitProof", 4096)):
            stream = peer.open(method)
            peer.send(stream, prefix(limit + 1), end=False)
            self.assert_refused(peer.finish(stream), RESOURCE_EXHAUSTED, f"at most {limit:,}")
            peer.read_until(lambda stream=stream: stream in peer.resets)
            self.assertEqual(peer.resets[stream], 0)

    def test_an_upload_goes_to_disk_and_does_not_hold_up_a_winning_post(self):
        peer = self.start()
        large = framed(proof_request(SNAP, 1, random.Random(1).randbytes(6 << 20)))
        upload = peer.open("Prove")
        peer.send(upload, large[:-1], end=False)
        self.assertEqual(peer.call("Prove", framed(proof_request(WINNING, 2)))[0], OK)
        self.assertIn(len(large) - 5, self.spooled_sizes())
        peer.send(upload, large[-1:])
        self.assertEqual(peer.finish(upload)[0], OK)
        self.assertEqual(self.steps(), [(2, 0), (1, 0)])
        until(lambda: not self.spooled_sizes(), "no file is left")

    def test_a_reset_frees_the_upload(self):
        peer = self.start()
        stream = peer.open("Prove")
        peer.send(stream, prefix(1 << 20) + bytes(5000), end=False)
        until(lambda: self.spooled_sizes() == [1 << 20], "the upload has its disk space")
        peer.h2.reset_stream(stream)
        peer.flush()
        until(lambda: not self.spooled_sizes(), "no file is left")

    def test_the_service_enforces_grpc_timeout_itself(self):
        peer = self.start()
        self.hold(1)
        outcome = peer.call("Prove", framed(proof_request(SNAP, 1)), {"grpc-timeout": "200m"})
        self.assert_refused(outcome, DEADLINE_EXCEEDED, "deadline has passed")
        self.await_waiters(0)

    def test_a_stalled_message_times_out_but_a_waiting_call_does_not(self):
        peer = self.start("--client-timeout=0.5s")
        self.hold(1)
        waiting = peer.start("Prove", framed(proof_request(SNAP, 1)))
        self.await_waiters(1)
        stalled = peer.open("Prove")
        peer.send(stalled, prefix(100), end=False)
        self.assert_refused(peer.finish(stalled), DEADLINE_EXCEEDED, "--client-timeout")
        self.release(1)
        self.assertEqual(peer.finish(waiting)[0], OK)

    def test_a_reply_follows_the_window_and_a_client_that_never_opens_it_is_closed(self):
        peer = self.start("--client-timeout=1s")
        peer.h2.update_settings({h2.settings.SettingCodes.INITIAL_WINDOW_SIZE: 0})
        slow, never = (peer.start("GetMetrics", EMPTY) for _ in range(2))
        peer.h2.increment_flow_control_window(3, slow)
        peer.read_until(lambda: peer.bodies[slow])
        peer.h2.increment_flow_control_window(1 << 16, slow)
        self.assertEqual(peer.finish(slow)[0], OK)
        self.assertEqual(peer.bodies[slow], framed(peer.bodies[slow][5:]))
        peer.read_until(lambda: peer.is_closed)
        self.assertEqual(peer.bodies[never], b"")

    def test_calls_beyond_the_limit_are_refused(self):
        first = self.start()
        self.assertEqual(first.call("GetStatus")[0], OK)
        self.assertEqual(first.h2.remote_settings.max_concurrent_streams, 32)
        streams = [first.open("GetStatus") for _ in range(32)]
        first.flush()
        second = self.connect()
        until(lambda: second.call("GetStatus")[0] == RESOURCE_EXHAUSTED, "a call is refused")
        first.send(streams[0], EMPTY)
        first.finish(streams[0])
        self.assertEqual(second.call("GetStatus")[0], OK)

    def test_at_the_limit_a_new_connection_replaces_only_an_idle_one(self):
        self.serve(*SMALL)
        peers = [self.connect() for _ in range(16)]
        for peer in peers[1:]:
            peer.open("GetStatus")
            self.assertEqual(peer.call("GetStatus")[0], OK)
        newer = self.connect()
        newer.open("GetStatus")
        self.assertEqual(newer.call("GetStatus")[0], OK)
        peers[0].read_until(lambda: peers[0].has_goaway)
        self.assertEqual(self.connect().socket.recv(1), b"")
        self.service.await_log("every connection is in use")

    def test_stopping_ends_an_upload_with_a_cause(self):
        peer = self.start()
        upload = peer.open("Prove")
        peer.call("GetStatus")
        self.service.send(signal.SIGTERM)
        self.assert_refused(peer.finish(upload), UNAVAILABLE, "is stopping")
        peer.read_until(lambda: peer.has_goaway)
        self.assertEqual(self.service.wait(), 0)

    def test_damaged_conversations_do_no_lasting_harm(self):
        peer = self.start("--grpc-linger=0.1s")
        for miner in range(1, 5):
            stream = peer.open("Prove")
            peer.h2.send_data(stream, framed(proof_request(SNAP, miner)), end_stream=True)
            if miner % 2:
                peer.h2.reset_stream(stream)
        conversation, rng = peer.h2.data_to_send(), random.Random(3)
        for _ in range(300):
            damaged = bytearray(conversation)
            for _ in range(rng.randrange(4)):
                damaged[rng.randrange(len(damaged))] = rng.randrange(256)
            with socket.socket(socket.AF_UNIX) as other, contextlib.suppress(ConnectionError):
                other.connect(str(self.socket))
                other.sendall(damaged)
                other.shutdown(socket.SHUT_WR)
                while other.recv(1 << 16):
                    pass
        last = self.connect()
        until(lambda: last.call("Prove", framed(proof_request(WINNING, 9)))[0] == OK, "it proves")
