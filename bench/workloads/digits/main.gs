# Numbers treated as text: digit sums, palindromes and reversal with letter of and join.
costumes "blank.svg";
proc reverse text {
    reversed = "";
    i = 1;
    repeat length $text {
        reversed = $text[i] & reversed;
        total += $text[i];
        i++;
    }
}
proc scan from {
    n = $from;
    repeat 40000 {
        reverse n;
        if reversed == n {
            total += 1000;
        }
        total += (n + reversed) % 7;
        n++;
    }
}
onflag {
    total = 0;
    start = 100000;
    repeat rounds {
        scan start;
        start += 54321;
    }
    result = total;
}
