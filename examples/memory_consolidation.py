"""What matters moves up: from working items to events, and from events to concepts."""

from ecphora.tiers import HierarchicalMemory

memory = HierarchicalMemory()
memory.working.add("incident", "The payment gateway timed out at noon", importance=0.9)
memory.working.add("call", "The supplier will ring on Monday", importance=0.4)
memory.working.add("snack", "There are biscuits in the drawer", importance=0.1)

print("Moved by importance:", memory.consolidate())

memory.consolidation.add_to_queue("working", "episodic", "call", priority=0.8)
print("Moved by the queue:", memory.consolidation.consolidate_next_batch())

print("Still in hand:", list(memory.working.items()))
print("Events:", [event.content for event in memory.episodic.get_important_events()])
print("Concepts:", [concept.name for concept in memory.brain.concepts])
