pragma circom 2.0.0;

// Proves knowledge of two factors of a public product, each from 2 to 2^bits - 1.

template Factor(bits) {
    signal input value;
    signal bit[bits];
    var sum = 0;
    for (var i = 0; i < bits; i++) {
        bit[i] <-- (value >> i) & 1;
        bit[i] * (bit[i] - 1) === 0;
        sum += bit[i] * 2 ** i;
    }
    sum === value;

    signal nonzero <== value * (value - 1);
    signal inverse <-- 1 / nonzero;
    inverse * nonzero === 1;
}

template Factors(bits) {
    signal input a;
    signal input b;
    signal output product;
    component first = Factor(bits);
    component second = Factor(bits);
    first.value <== a;
    second.value <== b;
    product <== a * b;
}

component main = Factors(16);
