pragma circom 2.0.0;

function pair(x, y) {
    var t[2][2] = [[x, y], [x * y, 1]];
    if (x > y) {
        return [[y, x], [0, 1]];
    }
    return t;
}

template Main() {
    signal input a[2][2];
    signal input b[2][2];
    signal input must;
    signal output out[2][2];
    signal copy[2][2];
    signal scaled[2][2];
    signal zeros[2][2];
    copy <== a;
    out <-- pair(a[0][0], b[1][1]);
    for (var i = 0; i < 4; i++) {
        scaled[i \ 2][i % 2] <== must * (b[i \ 2][i % 2] - a[i \ 2][i % 2]);
        zeros[i \ 2][i % 2] <== 0;
    }
    scaled === zeros;
}

component main = Main();
