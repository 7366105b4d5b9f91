"""Web pages and notebook displays, of one run or of several together."""
