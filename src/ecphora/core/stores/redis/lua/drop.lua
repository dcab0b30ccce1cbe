-- Deletes all the keys of a brain. UNLINK frees the memory in the background.

return redis.call('UNLINK', unpack(KEYS))
