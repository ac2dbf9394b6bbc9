pragma circom 2.0.0;
include "circomlib/circuits/poseidon.circom";

template Chain(length) {
    signal input seed;
    signal input items[length];
    signal output digest;
    component hashes[length];
    for (var i = 0; i < length; i++) {
        hashes[i] = Poseidon(2);
        hashes[i].inputs[0] <== i == 0 ? seed : hashes[i - 1].out;
        hashes[i].inputs[1] <== items[i];
    }
    digest <== hashes[length - 1].out;
}

// Each hash is 240 constraints, so this just fits a domain of 2^16.
component main = Chain(273);
