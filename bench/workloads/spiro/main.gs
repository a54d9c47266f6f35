# Points turned in three dimensions: sin, cos, atan and sqrt.
costumes "blank.svg";
proc curve phase {
    angle = $phase;
    repeat 30000 {
        x = 100 * cos angle + 40 * cos (angle * 7);
        y = 100 * sin angle - 40 * sin (angle * 7);
        z = x * sin (angle / 3) + 300;
        total += atan (y / z) + sqrt (x * x + y * y) / z;
        angle += 0.75;
    }
}
onflag {
    total = 0;
    phase = 0;
    repeat rounds {
        curve phase;
        phase += 11;
    }
    result = round total;
}
