pragma circom 2.0.0;

// Every operator, and every kind of control flow that a tape can hold.

function gcd(a, b) {
    while (b != 0) {
        var rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

function ordered(a, b) {
    var pair[2] = [a, b];
    if (a > b) {
        pair = [b, a];
    }
    return pair;
}

function pick(list, index) {
    return list[index % 3];
}

template Scaled(k) {
    signal input in[2];
    signal output out;
    signal steps[k];
    for (var i = 0; i < k; i++) {
        steps[i] <== in[0] * in[1] + i;
    }
    out <== steps[k - 1];
}

template Main() {
    signal input a;
    signal input b;
    signal input c[2];
    signal output out[12];
    out[0] <-- (a + b) * (a - c[0]) / b + a ** c[1];
    out[1] <-- (a << b) + (a >> b) + ((a >> 70) & 1) + ((a & b) ^ (c[0] | ~c[1]));
    out[2] <-- (a < b) + 2 * (a <= b) + 4 * (a >= c[0]) + 8 * (a && !b) + 16 * (b || -c[0]);
    out[3] <-- b != 0 ? a \ b : 0;
    out[4] <-- gcd(a, b);
    var pair[2] = ordered(a, b);
    out[5] <-- pair[1] - pair[0];
    var kept = 7;
    if (a > c[0]) {
        if (b == 1) {
            assert(c[1] != 0);
        } else {
            kept = pick([a, b, c[0]], c[1]);
        }
        kept += 1;
    } else if (a == 0) {
        kept = b % c[1];
    }
    out[6] <-- kept;
    component parts[3];
    for (var i = 0; i < 3; i++) {
        parts[i] = Scaled(i + 1);
        parts[i].in[0] <== a + i;
        parts[i].in[1] <-- c[0] < i ? b : kept;
        out[7 + i] <== parts[i].out;
    }
    out[10] <== 12345678901234567890123456789;
    out[11] <== a;
    log(kept);
}

component main = Main();
