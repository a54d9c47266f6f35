# Short-lived clones that steer, move and read each other, as bullets and particles do.
costumes "blank.svg";
proc fire {
    repeat 10 {
        seed = (seed * 16807) % 2147483647;
        point_in_direction seed % 360;
        alive++;
        clone;
    }
}
onclone {
    repeat 20 {
        move 4;
        turn_right 3;
        change_ghost_effect 5;
        if x_position() > 30.5 and y_position() > 0.5 {
            hits++;
        }
    }
    alive--;
    delete_this_clone;
}
onflag {
    seed = 12;
    hits = 0;
    goto 0, 0;
    repeat rounds {
        fire;
    }
    until alive == 0 {}
    result = hits;
}
