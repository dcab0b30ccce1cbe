"""An agent that is told nothing but how each try went, and learns which fix suits which fault."""

import random

from ecphora import Brain

FIXES = ["restart the service", "clear the logs", "renew the certificate"]
CURES = {
    "worker {} has stopped responding": "restart the service",
    "no space left on disk {}": "clear the logs",
    "TLS handshake failed on port {}": "renew the certificate",
}

world = random.Random(1)
brain = Brain(":memory:", settings={"seed": 3})

for week in range(1, 4):
    fixed = 0
    for _ in range(15):
        fault = world.choice(list(CURES))
        situation = fault.format(world.randrange(1000))

        action = brain.suggest(situation, options=FIXES, explore=True)[0].action
        attempt = brain.attempt(situation, action)
        worked = action == CURES[fault]
        brain.finish(attempt.id, reward=float(worked))
        fixed += worked
    brain.sleep()
    print(f"Week {week}: fixed {fixed} of 15 at the first try")

print("For a full disk, it now suggests:", brain.suggest("no space left on disk 7")[0].action)
