"""The parts of the injection screen: how it reads, what it looks for, and what excuses a match."""
