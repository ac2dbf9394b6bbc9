pragma circom 2.0.0;

template Constant(k) {
    signal output out;
    out <== 3 ** k;
}

template Main() {
    signal output out;
    component first = Constant(200);
    component second = Constant(2);
    out <== first.out * second.out;
    log(out);
}

component main = Main();
