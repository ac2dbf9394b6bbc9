pragma circom 2.1.6;

// These return arrays that are shorter than their destinations. Only the start of such a destination
// is defined, because the module copies on beyond the array's end.
function short(x) {
    var t[2] = [x, x + 1];
    return t;
}

function short_after_loop(x) {
    var t[2] = [x, 0];
    while (t[1] < x % 3) {
        t[1]++;
    }
    return t;
}

template parallel Square() {
    signal input {tagged} in;
    signal output out;
    signal output next;
    out <== in * in;
    next <== in + 1;
}

template Main() {
    signal input a[2];
    signal input b[2];
    signal input empty[0];
    signal output out[6];
    signal {tagged} marked <== a[0];
    (out[0], out[1]) <== Square()(marked);
    var first[4] = [5, 6, 7, 8];
    var second[4] = [5, 6, 7, 8];
    first = short(a[0]);
    if (b[0] > 1) {
        second = short_after_loop(b[1]);
    }
    for (var i = 0; i < 2; i++) {
        out[2 + i] <-- first[i];
        out[4 + i] <-- second[i];
    }
    log();
    log("a:", a[0], a[1], "and 100% of b");
}

component main {public [b]} = Main();
