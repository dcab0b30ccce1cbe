-- Deletes a brain. UNLINK frees the memory in the background.

return redis.call('UNLINK', unpack(KEYS))
