pragma circom 2.0.0;

// The template itself indexes on a signal, so it can have no tape.

template Main() {
    signal input list[3];
    signal input index;
    signal output out;
    out <-- list[index];
}

component main = Main();
