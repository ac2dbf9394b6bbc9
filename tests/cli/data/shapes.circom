pragma circom 2.2.0;

// It has an input of each shape, a log, an assertion two components deep, and a loop whose length
// is an input.

bus Point() {
    signal x;
    signal y;
}

template Small() {
    signal input value;
    assert(value < 1000);
}

template Guard() {
    signal input value;
    component small = Small();
    small.value <== value;
}

template Shapes() {
    signal input any;
    signal input grid[2][3];
    input Point() point;
    signal input rounds;
    signal output sum;
    signal output count;

    component guards[2];
    for (var i = 0; i < 2; i++) {
        guards[i] = Guard();
        guards[i].value <== grid[i][0];
    }
    log("any is", any);
    sum <== any + point.x * point.y + grid[1][2];

    var n = 0;
    while (n < rounds) {
        n++;
    }
    count <-- n;
    count === rounds;
}

component main = Shapes();
