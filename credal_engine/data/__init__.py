"""Tables as typed, the datasets made from them, and the rows that models see."""
