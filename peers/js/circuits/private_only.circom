pragma circom 2.0.0;

// No public signals at all.
template PrivateOnly() {
    signal input a;
    signal input b;
    a * b === 35;
}

component main = PrivateOnly();
