"""Runs one thread of a PTX kernel that has only integer arithmetic, as the PTX ISA defines it."""

import re

MASK = 2**32 - 1


class Thread:
    """Thread 0 of block 0. Memory is a dictionary of 32-bit words, by byte address."""

    def __init__(self, parameters, memory, constants):
        self.parameters, self.memory, self.constants = parameters, memory, constants
        self.registers = {"%tid.x": 0, "%ctaid.x": 0}
        self.carry = 0

    def value(self, operand):
        return self.registers[operand] if operand.startswith("%") else int(operand, 0)

    def address(self, operand):
        return sum(map(self.value, operand.strip("[]").split("+")))

    def with_carry(self, name, flags, a, b):
        incoming = self.carry if name.endswith("c") else 0
        total = a - b - incoming if name.startswith("sub") else a + b + incoming
        if "cc" in flags:
            self.carry = int(not 0 <= total <= MASK)
        return total

    def compute(self, name, flags, values):
        if name in ("mad", "madc", "mul"):
            product = values[0] * values[1]
            part = (
                product >> 32 if "hi" in flags else product if "wide" in flags else product & MASK
            )
            return part if name == "mul" else self.with_carry(name, flags, part, values[2])
        if name in ("add", "addc", "sub", "subc"):
            return self.with_carry(name, flags, *values)
        return {
            "mov": lambda a: a,
            "cvt": lambda a: a,
            "cvta": lambda a: a,
            "neg": lambda a: -a,
            "and": lambda a, b: a & b,
            "shl": lambda a, b: a << b,
            "selp": lambda a, b, choice: a if choice else b,
            "setp": lambda a, b: {"eq": a == b, "ne": a != b, "ge": a >= b}[flags[0]],
        }[name](*values)

    def execute(self, opcode, operands):
        name, *flags = opcode.split(".")
        if flags[0] == "param":
            self.registers[operands[0]] = self.parameters[int(operands[1][:-1].split("_")[-1])]
        elif flags[0] == "const":
            self.registers[operands[0]] = int(self.constants[operands[1].strip("[]")]) & MASK
        elif name == "ld":
            for i, register in enumerate(operands[:-1]):
                self.registers[register] = self.memory[self.address(operands[-1]) + 4 * i]
        elif name == "st":
            for i, operand in enumerate(operands[1:]):
                self.memory[self.address(operands[0]) + 4 * i] = self.value(operand)
        else:
            values = [self.value(operand) & MASK for operand in operands[1:]]
            self.registers[operands[0]] = self.compute(name, flags, values) & MASK


def run(ptx, kernel, parameters, memory):
    """Addresses fit 32 bits, and the only branch is the one that ends a spare thread."""
    body = re.search(rf"\.entry {kernel}\(.*?\{{(.*?)\bret;", ptx, re.S)[1]
    constants = dict(re.findall(r"\.const .* (\w+) = (-?\d+);", ptx))
    thread = Thread(parameters, memory, constants)
    for statement in re.sub(r"//.*|\$\w+:", "", body).split(";"):
        opcode, *operands = re.findall(r"[^\s,{}]+", statement) or ["."]
        if opcode.startswith("@"):
            assert not thread.value(opcode[1:]), statement
        elif not opcode.startswith("."):
            thread.execute(opcode, operands)
