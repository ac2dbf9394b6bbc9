"""Runs the generator's AVX-512 listings on any processor, by Intel's descriptions of the
instructions. Reading a register or a word that was never written is an error."""

import re

WORD, LIMB = (1 << 64) - 1, (1 << 52) - 1
ARGUMENTS = ("rdi", "rsi", "rdx", "rcx", "r8", "r9")
CONSTANTS, STACK = 1 << 40, 1 << 41


def truth_table(a, b, c, table):
    rows = (row for row in range(8) if table >> row & 1)
    return sum((a if i & 4 else ~a) & (b if i & 2 else ~b) & (c if i & 1 else ~c) for i in rows)


# Each takes a lane of the destination's old value, and then the sources.
ACCUMULATING = {
    "vpmadd52luq": lambda old, a, b: old + ((a & LIMB) * (b & LIMB) & LIMB),
    "vpmadd52huq": lambda old, a, b: old + ((a & LIMB) * (b & LIMB) >> 52),
    "vpternlogq": truth_table,
}
LANE_BY_LANE = {
    "vpaddq": lambda a, b: a + b,
    "vpsubq": lambda a, b: a - b,
    "vpandq": lambda a, b: a & b,
    "vpsllq": lambda a, count: a << count,
    "vpsrlq": lambda a, count: a >> count,
}


class Machine:
    def __init__(self, listing):
        self.listing = listing
        self.memory = {}  # Words, by their addresses.
        self.registers = {}
        self.prefetched = set()
        self.write(CONSTANTS, [int(word, 16) for word in re.findall(r"0x\w+", listing)])

    def write(self, address, words):
        self.memory.update({address + 8 * i: word for i, word in enumerate(words)})

    def read(self, address, count):
        return [self.memory[address + 8 * i] for i in range(count)]

    def call(self, name, *arguments):
        self.registers = dict(zip(ARGUMENTS, arguments), rsp=STACK + 8)
        self.write(STACK + 16, arguments[len(ARGUMENTS) :])
        body = self.listing.split(f"\n{name}:\n")[1].split("    ret\n")[0]
        for line in body.splitlines():
            mnemonic, _, operands = line.strip().partition(" ")
            if mnemonic.startswith("v") and operands:
                self.vector_step(mnemonic, *operands.split(", "))
            elif mnemonic.startswith("prefetch"):
                self.prefetched.add(self.address(operands))
            elif not mnemonic.startswith((".", "jmp", "1:", "vzeroupper")):
                self.scalar_step(mnemonic, *operands.split(", "))
        assert self.registers["rsp"] == STACK + 8

    def address(self, operand):
        base, _, offset = operand.strip("[]").partition(" + ")
        return CONSTANTS if base == "rip" else self.registers[base] + int(offset or 0)

    def scalar_step(self, mnemonic, target, source):
        if mnemonic == "lea":
            self.registers[target] = self.address(source)
        elif mnemonic == "mov":
            self.registers[target] = self.memory[self.address(source)]
        else:
            old, number = self.registers[target], int(source)
            results = {"add": old + number, "sub": old - number, "and": old & number}
            self.registers[target] = results[mnemonic]

    def get(self, operand, count=8):
        if operand.startswith("["):
            return self.read(self.address(operand), count)
        return [int(operand)] * 8 if operand.isdigit() else self.registers[operand[1:]][:count]

    def vector_step(self, mnemonic, target, *sources):
        result = [word & WORD for word in self.result(mnemonic, target, sources)]
        if target.startswith("["):
            self.write(self.address(target), result)
        else:
            self.registers[target.removesuffix("{k1}")[1:]] = (result + [0] * 4)[:8]

    def result(self, mnemonic, target, sources):
        if mnemonic == "vpxord":
            assert sources == (target, target)
            return [0] * 8
        if mnemonic == "vpmovzxbq":
            return self.get(sources[0], 1)[0].to_bytes(8, "little")
        if mnemonic == "vmovdqu64":
            return self.get(sources[0], 4)
        if mnemonic == "vinserti64x4":
            assert sources[2] == "1"
            return self.get(sources[0], 4) + self.get(sources[1], 4)
        values = [self.get(source) for source in sources]
        if mnemonic in ACCUMULATING:
            return map(ACCUMULATING[mnemonic], self.get(target), *values)
        if mnemonic in LANE_BY_LANE:
            return map(LANE_BY_LANE[mnemonic], *values)
        if mnemonic == "vmovdqa64":
            assert all(self.address(x) % 64 == 0 for x in (target, *sources) if x.startswith("["))
            return values[0]
        return self.across_lanes(mnemonic, target, *values)

    def across_lanes(self, mnemonic, target, a, b, choice=None):
        if mnemonic == "vextracti64x4":
            return a[4 * b[0] :][:4]
        if mnemonic == "vptestmq":
            return [int(x & y != 0) for x, y in zip(a, b)]
        if mnemonic == "vpblendmq":
            return [y if is_set else x for x, y, is_set in zip(a, b, self.get("k1"))]
        if mnemonic == "vpermi2q":
            return [(a + b)[index] for index in self.get(target)]
        if mnemonic == "vshufi64x2":
            firsts = [2 * (choice[0] >> 2 * i & 3) for i in range(4)]
            return [side[first + k] for side, first in zip((a, a, b, b), firsts) for k in (0, 1)]
        first = {"vpunpcklqdq": 0, "vpunpckhqdq": 1}[mnemonic]
        return [side[i] for i in range(first, 8, 2) for side in (a, b)]
