pragma circom 2.0.0;

// Small, with outputs, public inputs (one of them unused), bits, a negative value and wide values.
template Mixed(steps) {
    signal input start;
    signal input unused;
    signal input secret;
    signal input choices[steps];
    signal output result;
    signal output negated;

    signal x[steps + 1];
    signal square[steps];
    x[0] <== start + secret;
    for (var i = 0; i < steps; i++) {
        choices[i] * (1 - choices[i]) === 0;
        square[i] <== x[i] * (x[i] - 3);
        x[i + 1] <== square[i] * (x[i] + choices[i]) - i;
    }
    result <== x[steps];
    negated <== -start * choices[0];
}

component main {public [start, unused]} = Mixed(12);
