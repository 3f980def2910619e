"""The first page: cards for the labs, the lessons and the challenges."""
