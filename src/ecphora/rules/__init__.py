"""The maths of memory as pure functions: time and randomness are arguments."""
