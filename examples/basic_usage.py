"""Put something in each of the four tiers, and search across them."""

from ecphora.tiers import HierarchicalMemory

memory = HierarchicalMemory()  # add store="agent.db" to make it last

memory.working.add("today", "Send the catering quote to the client", importance=0.8)
memory.episodic.add("The client loved the tasting menu", 0.8, context={"location": "kitchen"})
memory.episodic.add("The van would not start", -0.6, context={"location": "garage"})
memory.semantic.add_concept("catering", attributes={"busy season": "summer"}, parent="service")
memory.procedural.add_skill("menu planning")

for query in ("food for a customer", "vehicle trouble"):
    print(f"{query}:")
    for result in memory.search(query, top_k=3):
        print(f"  {result.score:.2f} {result.tier:<10} {result.content}")

[event] = memory.search("", mode="contextual", context_key="location", context_value="kitchen")
print("In the kitchen:", event.content)

# The tiers are built on an ordinary brain, which can also say why a memory came back.
hit = memory.brain.recall("vehicle trouble").hits[0]
print("Recalled mostly by:", max(hit.votes, key=hit.votes.get))
