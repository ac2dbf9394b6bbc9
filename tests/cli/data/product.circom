pragma circom 2.0.0;

template Product(offset) {
    signal input a;
    signal input b;
    signal output c;
    c <== a * b + offset;
}

component main = Product(1);
