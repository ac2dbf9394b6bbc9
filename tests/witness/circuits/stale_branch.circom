pragma circom 2.0.0;

// As in stale_call.circom, but what is left on the stack depends on a branch.

function fill(x) {
    var list[12];
    for (var i = 0; i < 12; i++) {
        list[i] = x + i;
    }
    return list[0];
}

function unset(x) {
    var list[6];
    return list[5];
}

template Main() {
    signal input x;
    signal output out;
    var first = fill(x);
    if (x == 0) {
        first = fill(x + 100);
    }
    out <-- unset(x);
}

component main = Main();
