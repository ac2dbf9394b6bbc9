pragma circom 2.0.0;

// No public signals at all. It has several constraints because rapidsnark crashes on a domain of 2.
template PrivateOnly() {
    signal input a;
    signal input b;
    signal aa <== a * a;
    signal bb <== b * b;
    a * b === 35;
    aa * bb === 35 * 35;
}

component main = PrivateOnly();
