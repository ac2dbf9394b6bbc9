"""Reads, edits and writes the container that .zkey, .wtns and .r1cs share."""

import struct
from dataclasses import dataclass

HEADER = struct.Struct("<4sII")
SECTION_HEADER = struct.Struct("<IQ")


def u32(*values):
    return struct.pack(f"<{len(values)}I", *values)


def scalar(value):
    return value.to_bytes(32, "little")


def overwrite(data, offset, replacement):
    return data[:offset] + replacement + data[offset + len(replacement) :]


@dataclass
class Container:
    magic: bytes
    version: int
    sections: dict  # Payloads by id, in the file's order.

    @classmethod
    def parse(cls, data):
        magic, version, count = HEADER.unpack_from(data)
        sections, offset = {}, HEADER.size
        for _ in range(count):
            number, size = SECTION_HEADER.unpack_from(data, offset)
            offset += SECTION_HEADER.size + size
            sections[number] = data[offset - size : offset]
        assert offset == len(data)
        return cls(magic, version, sections)

    def __bytes__(self):
        parts = [HEADER.pack(self.magic, self.version, len(self.sections))]
        for number, payload in self.sections.items():
            parts += [SECTION_HEADER.pack(number, len(payload)), payload]
        return b"".join(parts)

    def offset_of(self, number):
        """Where a section's payload starts in the file."""
        earlier = list(self.sections.values())[: list(self.sections).index(number)]
        return HEADER.size + (len(earlier) + 1) * SECTION_HEADER.size + sum(map(len, earlier))

    def with_section(self, number, payload):
        return Container(self.magic, self.version, {**self.sections, number: payload})

    def patched(self, number, offset, replacement):
        return self.with_section(number, overwrite(self.sections[number], offset, replacement))

    def keeping(self, numbers):
        """Only these sections, in this order."""
        return Container(self.magic, self.version, {n: self.sections[n] for n in numbers})
