pragma circom 2.0.0;

// `mode` chooses which limit `n` can reach.

function count(n) {
    var steps = 0;
    while (steps * 2 != n) {
        steps++;
    }
    return steps;
}

// The recorder drops the first test. circom cannot, and so does not recurse for ever as it compiles.
function depth(n, x) {
    if (!(n == n)) {
        return 0;
    }
    var result = x;
    if (n != 0) {
        result = depth(n - 1, x) + 1;
    }
    return result;
}

// The recorder follows this all the way down, because it finds that `n` is a constant. circom does not.
function constant_depth(n, x) {
    if (n == 0) {
        return x;
    }
    return constant_depth(n - 1, x) + 1;
}

function read(n) {
    var list[2] = [10, 11];
    return list[n];
}

function write(n) {
    var list[2] = [10, 11];
    list[n] = 5;
    return list[0];
}

template Main() {
    signal input mode;
    signal input n;
    signal output out;
    var result = 0;
    if (mode == 0) {
        result = count(n);
    } else if (mode == 1) {
        result = depth(n, mode);
    } else if (mode == 2) {
        result = read(n);
    } else if (mode == 3) {
        result = write(n);
    } else if (mode == 4) {
        result = constant_depth((n == n) * 1000000, n);
    }
    out <-- result;
}

component main = Main();
