costumes "blank.svg";
var result = 0;
var rounds = 60;
