# Splits lines of text into fields, and computes with numbers that are still text.
costumes "blank.svg";
list lines;
list fields;
proc write_lines {
    delete lines;
    repeat 1000 {
        seed = (seed * 16807) % 2147483647;
        add "item " & seed % 50 & "," & seed % 997 & "," & seed % 1999 / 4 to lines;
    }
}
proc split line {
    field = "";
    i = 1;
    repeat length $line {
        if $line[i] == "," {
            add field to fields;
            field = "";
        } else {
            field &= $line[i];
        }
        i++;
    }
    add field to fields;
}
proc parse {
    delete fields;
    n = 1;
    repeat length lines {
        split lines[n];
        n++;
    }
}
proc report name {
    i = 1;
    repeat length fields / 3 {
        if fields[i] == $name or fields[i + 1] > 900 {
            total += fields[i + 1] * fields[i + 2];
        }
        i += 3;
    }
}
onflag {
    seed = 5;
    total = 0;
    repeat rounds {
        write_lines;
        parse;
        kind = 0;
        repeat 50 {
            report "Item " & kind;
            kind++;
        }
    }
    result = round total;
}
