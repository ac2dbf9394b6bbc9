"""Seeded random circuits and inputs. They compute with `<--`, so any operator may take signals."""

import random

PRIMES = {
    "bn128": 0x30644E72E131A029B85045B68181585D2833E84879B9709143E1F593F0000001,
    "bls12381": 0x73EDA753299D7D483339D80809A1D80553BDA402FFFE5BFEFFFFFFFF00000001,
}
COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")
TOTAL = ("+", "-", "*", "/", "**", "<<", ">>", "&", "|", "^", "&&", "||", *COMPARISONS)
PARTIAL = ("\\", "%")
UNARY = ("-", "~", "!")
INPUTS = 6
MODES = 12


def edge_values(prime):
    values = {0, 1, 2, 3, 31, 32, 33, 59, 60, 61, 63, 64, 65, 128, *range(252, 258)}
    for bits in (31, 32, 60, 63, 64, 128, 253, 254, 255, 256):
        values |= {2**bits - 1, 2**bits, 2**bits + 1}
    values |= {-1, -2, -31, -64, *range(-256, -252), *(prime // 2 + k for k in (-1, 0, 1, 2))}
    values |= {k - 2**bits for bits in (31, 32, 60, 64) for k in (-1, 0, 1)}
    return sorted({value % prime for value in values})


def operator_table(prime):
    """Every operator on `a` and each of `b`. Multiplying and dividing an operand by `one` changes
    the form in which a generator holds it."""
    n = len(edge_values(prime))
    texts = [f"x {op} y" for op in TOTAL] + [f"y == 0 ? 0 : x {op} y" for op in PARTIAL]
    rows = "\n".join(f"out[i][{k}] <-- {text};" for k, text in enumerate(texts))
    singles = "\n".join(f"single[{k}] <-- {op}x;" for k, op in enumerate(UNARY))
    return f"""pragma circom 2.0.0;
template Table() {{
    signal input a;
    signal input b[{n}];
    signal input one[2];
    signal output out[{n}][{len(texts)}];
    signal output single[{len(UNARY)}];
    var x = one[0] == 0 ? a : a * one[0] / one[0];
    {singles}
    for (var i = 0; i < {n}; i++) {{
        var y = one[1] == 0 ? b[i] : b[i] * one[1] / one[1];
        {rows}
    }}
}}
component main = Table();
"""


def operator_inputs(prime):
    edges, wide = edge_values(prime), 3**150
    return [{"a": a, "b": edges, "one": one} for a in edges for one in ([0, 0], [wide, wide])]


# Each function depends on its arguments in another way that a tape must deal with.
LIBRARY = """
function loops(x, y) { var n = x % 5; var s = y; while (n > 0) { s = s * s + n; n--; } return s; }
function early(x, y) { if (x < y) { return x - y; } if (x == y) { return 7; } return x ^ y; }
function down(n, y) { if (n == 0) { return y; } return down(n - 1, y * 3 + n); }
function recurses(x, y) { return down(x % 7, y); }
function tree(n, y) {
    // The recorder drops this test. Without it, circom would recurse for ever as it compiles.
    if (!(n == n)) { return 0; }
    var s = y;
    if (n > 1) { s = tree(n - 1, y + 1) + tree(n - 2, y * 2); }
    return s;
}
function forks(x, y) { return tree(x % 5, y); }
function reads(x, y) { var t[4] = [y, 5, x, x * y]; return t[x % 4]; }
function writes(x, y) { var t[3] = [1, 2, 3]; t[y % 3] = x; return t[0] + 2 * t[1] + 4 * t[2]; }
function straight(x, y) { var s = x; if (y > x) { s = y * 2; } return s + 1; }
function wraps(x, y) { var s = x * y; if (s > 0) { s = early(y, s); } return s + loops(y, x); }
function insists(x, y) { if (x == 3) { assert(x + y != 4); return 9; } return y; }
function spread(x, y) { var t[3] = [x + y, x * y, x - y]; return t; }
function sorted(t) {
    var u[3] = t;
    for (var i = 0; i < 3; i++) {
        var j = i;
        while (j > 0) {
            if (u[j - 1] > u[j]) { var k = u[j]; u[j] = u[j - 1]; u[j - 1] = k; j--; }
            else { j = 0; }
        }
    }
    return u;
}
template Part(k) {
    signal input in[2];
    signal output out;
    signal kept[k + 1];
    for (var i = 0; i <= k; i++) { kept[i] <== in[0] * in[1] + i; }
    out <-- in[0] > in[1] ? kept[k] : early(in[1], k);
}
"""
FUNCTIONS = (
    "loops",
    "early",
    "recurses",
    "forks",
    "reads",
    "writes",
    "straight",
    "wraps",
    "insists",
)
VARIABLES = ("u", "v", "w", "t[0]", "t[1]", "t[2]")


def choice(condition, if_true, if_false):
    return f"if ({condition}) {{ {if_true} }} else {{ {if_false} }}"


class RandomCircuit:
    """`source` is the circuit. What may fail is mostly under a test of the input `mode`, so that
    many inputs succeed. Without `has_tape`, the template itself loops or indexes on a signal."""

    def __init__(self, seed, prime, version, has_tape=True, size=40):
        self.random = random.Random(f"{seed} {prime} {version}")
        self.prime = prime
        self.version = tuple(map(int, version.split(".")))
        # A module before 2.0.8 has no tape if it calls in a branch, or needs the interpreter.
        self.calls = self.version >= (2, 0, 8) or not has_tape
        self.edges = edge_values(prime)
        self.names = [f"in[{i}]" for i in range(INPUTS)]
        self.parts = 0
        body = [self.output(index) for index in range(size)]
        if not has_tape:
            body.insert(self.random.randrange(size), self.dynamic_statement(seed))
        lines = "\n".join(body)
        self.source = f"""pragma circom 2.0.0;
{LIBRARY if self.calls else LIBRARY.replace("early(in[1], k)", "in[1] ^ k")}
template Main() {{
signal input mode;
signal input in[{INPUTS}];
signal output out[{size}];
component parts[{max(self.parts, 1)}];
for (var i = 0; i < {self.parts}; i++) {{ parts[i] = Part(i % 3); }}
var u = in[0]; var v = in[1]; var w = 0; var t[3] = [in[2], 1, in[3]];
{lines}
}}
component main = Main();
"""

    def value(self):
        kind = self.random.random()
        if kind < 0.55:
            return self.random.choice(self.edges)
        return (
            self.random.randrange(5 if kind < 0.8 else 2 ** self.random.randint(1, 256))
            % self.prime
        )

    def inputs(self, count):
        return [
            {"mode": index % (2 * MODES), "in": [self.value() for _ in range(INPUTS)]}
            for index in range(count)
        ]

    def signal(self):
        return self.random.choice(self.names if self.random.random() < 0.5 else self.names[:INPUTS])

    def operand(self, depth):
        return str(self.value()) if self.random.random() < 0.3 else self.expression(depth)

    def expression(self, depth=2):
        """Each operator has a signal below it, since circom would fold it otherwise."""
        kind, choose = self.random.random(), self.random.choice
        if depth == 0 or kind < 0.1:
            return self.signal()
        first = self.expression(depth - 1)
        if kind < 0.2:
            return f"({choose(UNARY)}{first})"
        if kind < 0.27:
            return f"(({first} >> {choose((0, 1, 31, 59, 60, 63, 64, 253, 254, 255, 256))}) & 1)"
        if kind < 0.37:
            return f"({first} {choose(PARTIAL)} (({self.expression(depth - 1)} >> 1) | 1))"
        op = choose((*TOTAL, "+", "-", "*", "*"))
        second = choose(VARIABLES) if kind < 0.55 and op != "/" else self.operand(depth - 1)
        if op == "**" and first == second:
            return first  # Old modules get `x ** x` wrong. See test_witness.py.
        if self.random.random() < 0.5 and not (op == "/" and second == "0"):
            return f"({first} {op} {second})"
        return f"({second} {op} {first})" if op != "/" else f"({first} / {self.signal()})"

    def condition(self):
        if self.random.random() < 0.2:
            return self.expression(1)
        return f"{self.expression(1)} {self.random.choice(COMPARISONS)} {self.operand(1)}"

    def right_side(self, depth=2):
        kind = self.random.random()
        if depth > 0 and kind < 0.25:
            inner = depth - 1 if self.version >= (2, 0, 8) else 0  # Older ones cannot nest these.
            sides = self.right_side(inner), self.right_side(inner)
            return f"({self.condition()}) ? ({sides[0]}) : ({sides[1]})"
        if kind < 0.45 and self.calls:
            return f"{self.random.choice(FUNCTIONS)}({self.expression(1)}, {self.operand(1)})"
        return self.expression()

    def block(self, depth):
        return " ".join(self.statement(depth) for _ in range(self.random.randint(1, 2)))

    def statement(self, depth):
        kind, choose = self.random.random(), self.random.choice
        if depth > 0 and kind < 0.4:
            otherwise = f" else {{ {self.block(depth - 1)} }}" if kind < 0.25 else ""
            return f"if ({self.condition()}) {{ {self.block(depth - 1)} }}{otherwise}"
        if kind < 0.45 and self.calls:
            return f"t = spread({self.expression(1)}, {self.operand(1)});"
        if kind < 0.49 and self.calls:
            return "t = sorted(t);"
        if kind < 0.53:
            return f"for (var i = 0; i < 3; i++) {{ t[i] += {self.expression(1)} + i; }}"
        if kind < 0.56:
            text = '"is", ' if self.version >= (2, 0, 7) else ""
            return f"log({text}{self.expression(1)});"
        if kind < 0.64:
            risk = choose(
                (
                    f"assert({self.condition()});",
                    f"w = {self.expression(1)} {choose(PARTIAL)} {self.expression(1)};",
                    choice(self.condition(), f"u = {self.signal()};", "assert(mode == 99);"),
                )
            )
            return f"if (mode == {self.random.randrange(MODES)}) {{ {risk} }}"
        return f"{choose(VARIABLES)} = {self.right_side()};"

    def output(self, index):
        name, kind = f"out[{index}]", self.random.random()
        text = self.statement(3) + "\n"
        # Old compilers refuse a signal that both ways of an `if` assign.
        assigns_in_branches = self.version >= (2, 2, 3)
        if kind < 0.2:
            part = f"parts[{self.parts}]"
            self.parts += 1
            ways = [
                f"{part}.in[{k}] <-- {self.expression()}; {part}.in[{1 - k}] <-- {self.signal()};"
                for k in (0, 1)
            ]
            text += (
                choice(self.condition(), *ways) if kind < 0.12 and assigns_in_branches else ways[0]
            )
            text += f"\n{name} <== {part}.out;"
        elif kind < 0.35 and assigns_in_branches:
            sides = self.right_side(), self.right_side()
            text += choice(self.condition(), *(f"{name} <-- {side};" for side in sides))
        elif kind < 0.65:
            text += f"{name} <-- u + 3 * v + 5 * w + 7 * t[0] + 11 * t[1] + 13 * t[2];"
        else:
            text += f"{name} <-- {self.right_side()};"
        self.names.append(name)
        return text

    def dynamic_statement(self, seed):
        return (
            "for (var n = 0; n < in[4] % 4; n++) { u = u * v + n; }",
            f"v = in[in[5] % {INPUTS}];",
            "t[in[4] % 3] = u;",
        )[seed % 3]
