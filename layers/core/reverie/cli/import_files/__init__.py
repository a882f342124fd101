"""The files that `reverie import` reads, each turned into lines for the import route."""
