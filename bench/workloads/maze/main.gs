# Breadth-first search over a grid of text, with a list as its queue, and an insertion sort of the distances.
costumes "blank.svg";
list grid;
list steps;
list queue;
list best;
proc make_maze {
    delete grid;
    delete steps;
    repeat 10000 {
        seed = (seed * 16807) % 2147483647;
        if seed % 10 < 3 {
            add "wall" to grid;
        } else {
            add "floor" to grid;
        }
        add "" to steps;
    }
}
proc visit cell {
    if grid[$cell] == "floor" and steps[$cell] == "" {
        steps[$cell] = steps[current] + 1;
        add $cell to queue;
    }
}
proc search start {
    steps[$start] = 0;
    add $start to queue;
    until length queue == 0 {
        current = queue[1];
        delete queue[1];
        total += steps[current];
        visit current - 1;
        visit current + 1;
        visit current - 100;
        visit current + 100;
    }
}
proc rank score {
    place = 1;
    until place > length best or best[place] < $score {
        place++;
    }
    insert $score at best[place];
}
onflag {
    seed = 77;
    delete best;
    repeat rounds {
        total = 0;
        make_maze;
        search 5050;
        rank total;
    }
    result = best[1] + best[length best // 2];
}
