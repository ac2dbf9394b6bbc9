pragma circom 2.0.0;

// An old compiler does not clear variables, so `unset` reads what `fill` left on the stack.

function fill(x) {
    var list[12];
    for (var i = 0; i < 12; i++) {
        list[i] = x + i;
    }
    return list[0];
}

function unset(x) {
    var list[6];
    if (x == 0) {
        return 0;
    }
    return list[5];
}

template Main() {
    signal input x;
    signal output out;
    var first = fill(x);
    out <-- unset(first);
}

component main = Main();
