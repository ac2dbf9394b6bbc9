pragma circom 2.2.0;

bus Point() {
    signal x;
    signal y;
}

bus Path(n) {
    signal weight;
    Point() points[n];
}

template Ends(n) {
    input Path(n) path;
    output Point() sum;
    sum.x <== path.weight * path.points[0].x;
    sum.y <-- path.points[n - 1].y > 5 ? path.points[0].y : path.weight;
}

template Main() {
    input Path(2) paths[2];
    input Path(3) long;
    signal input scale;
    output Point() sums[3];
    component ends[3];
    for (var i = 0; i < 3; i++) {
        ends[i] = Ends(i < 2 ? 2 : 3);
    }
    ends[0].path <== paths[0];
    ends[1].path <== paths[1];
    ends[2].path <== long;
    for (var i = 0; i < 3; i++) {
        sums[i] <== ends[i].sum;
    }
    sums[2].x === scale;
}

component main = Main();
