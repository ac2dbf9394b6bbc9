"""Makes a NATS operator, its accounts and a user's credentials file, with libsodium's Ed25519."""

import base64
import binascii
import ctypes
import ctypes.util
import json
import os

SODIUM = ctypes.CDLL(ctypes.util.find_library("sodium"))
UNLIMITED = dict.fromkeys(("subs", "data", "payload"), -1)


def encode_key(raw):
    checksum = binascii.crc_hqx(raw, 0).to_bytes(2, "little")
    return base64.b32encode(raw + checksum).decode().rstrip("=")


def encode_part(raw):
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


class Key:
    """`letter` starts its public form: O for an operator, A for an account, U for a user."""

    def __init__(self, letter):
        role, seed_role = (ord(c) - ord("A") << 3 for c in (letter, "S"))
        seed, public = os.urandom(32), ctypes.create_string_buffer(32)
        self.private = ctypes.create_string_buffer(64)
        SODIUM.crypto_sign_seed_keypair(public, self.private, seed)
        self.public = encode_key(bytes([role]) + public.raw)
        self.seed = encode_key(bytes([seed_role | role >> 5, (role & 31) << 3]) + seed)

    def sign(self, text):
        signature, length = ctypes.create_string_buffer(64), ctypes.c_ulonglong(len(text))
        SODIUM.crypto_sign_detached(signature, None, text.encode(), length, self.private)
        return signature.raw

    def vouch_for(self, subject, **claims):
        header = {"typ": "JWT", "alg": "ed25519-nkey"}
        body = {"iss": self.public, "sub": subject.public, "nats": {**claims, "version": 2}}
        text = ".".join(encode_part(json.dumps(part).encode()) for part in (header, body))
        return f"{text}.{encode_part(self.sign(text))}"


def make_operator(user=None):
    """The broker's settings, and the text of a credentials file that they admit."""
    operator, system, account = map(Key, "OAA")
    user = user or Key("U")
    limits = {**UNLIMITED, **dict.fromkeys(("conn", "disk_storage", "streams", "consumer"), -1)}
    accounts = {
        key.public: operator.vouch_for(key, type="account", limits=its_limits)
        for key, its_limits in ((system, UNLIMITED), (account, limits))
    }
    settings = f"""
        operator: "{operator.vouch_for(operator, type="operator")}"
        system_account: {system.public}
        resolver: MEMORY
        resolver_preload: {json.dumps(accounts)}
    """
    parts = {
        "NATS USER JWT": account.vouch_for(user, type="user", **UNLIMITED),
        "USER NKEY SEED": user.seed,
    }
    blocks = (
        f"-----BEGIN {name}-----\n{text}\n------END {name}------\n" for name, text in parts.items()
    )
    return settings, "\n".join(blocks)
