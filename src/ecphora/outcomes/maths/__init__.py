"""The maths of outcomes, as pure functions: time and randomness are arguments."""
