"""One score for each method over a whole suite, and a newcomer's place among them."""
