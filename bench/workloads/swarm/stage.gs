costumes "blank.svg";
var result = 0;
var rounds = 4000;
var hits = 0;
var alive = 0;
