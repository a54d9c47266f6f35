# Conway's game of life on a torus: neighbour sums, mod, and booleans stored in lists.
costumes "blank.svg";
list cells;
list next;
proc seed_grid {
    delete cells;
    delete next;
    repeat 6400 {
        seed = (seed * 16807) % 2147483647;
        add seed % 3 == 0 to cells;
        add 0 to next;
    }
}
proc generation {
    y = 0;
    repeat 80 {
        up = (y - 1) % 80 * 80 + 1;
        here = y * 80 + 1;
        down = (y + 1) % 80 * 80 + 1;
        x = 0;
        repeat 80 {
            left = (x - 1) % 80;
            right = (x + 1) % 80;
            near = cells[up + left] + cells[up + x] + cells[up + right] + cells[here + left] + cells[here + right];
            near += cells[down + left] + cells[down + x] + cells[down + right];
            next[here + x] = near == 3 or (near == 2 and cells[here + x] == 1);
            x++;
        }
        y++;
    }
    i = 1;
    repeat 6400 {
        cells[i] = next[i];
        alive += cells[i];
        i++;
    }
}
onflag {
    seed = 8;
    alive = 0;
    seed_grid;
    repeat rounds {
        generation;
    }
    result = alive;
}
