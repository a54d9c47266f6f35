# Edit distance between two texts: letter of, text comparison and a table in a list.
costumes "blank.svg";
list row;
proc make_text {
    text = "";
    repeat 600 {
        seed = (seed * 16807) % 2147483647;
        text = bases[seed % 4 + 1] & text;
    }
}
proc edit_distance a, b {
    delete row;
    repeat length $b + 1 {
        add length row to row;
    }
    i = 1;
    repeat length $a {
        diagonal = row[1];
        row[1] = i;
        j = 1;
        repeat length $b {
            best = diagonal + not ($a[i] == $b[j]);
            diagonal = row[j + 1];
            if diagonal + 1 < best {
                best = diagonal + 1;
            }
            if row[j] + 1 < best {
                best = row[j] + 1;
            }
            j++;
            row[j] = best;
        }
        i++;
    }
}
onflag {
    bases = "ACGT";
    seed = 21;
    check = 0;
    repeat rounds {
        make_text;
        first = text;
        make_text;
        edit_distance first, text;
        check = (check * 31 + row[length row]) % 1000003;
    }
    result = check;
}
