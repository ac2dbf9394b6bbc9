pragma circom 2.0.0;

// A long tape from a small module.

template Main() {
    signal input x;
    signal input step;
    signal output out;
    var y = x;
    for (var i = 0; i < 100000; i++) {
        y = y * y + step;
    }
    out <-- y;
}

component main = Main();
