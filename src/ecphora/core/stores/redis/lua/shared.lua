-- This file is put in front of every script, after a line that defines FORMAT (see ../node.py).
-- ../../base.py explains revisions, cursors and the change feed. A token is a commit's random id.
-- Every script is given all the Redis keys of one brain, in this order.

local head = KEYS[1]     -- hash: the storage format, the latest revision, the latest commit's token
local events = KEYS[2]   -- stream, and a channel of the same name: announces each commit
local feed = KEYS[3]     -- sorted set: the change feed; each record's key, scored by revision
local commits = KEYS[4]  -- sorted set: the tokens of recent commits, scored by Unix time
local scratch = KEYS[5]  -- hash with a time to live: the bodies of records that expire
-- KEYS[6] ("gate") is never written, on purpose. While a cluster moves a slot to another server, it
-- refuses scripts that name a missing key. So no script runs on a brain that is half moved.
local FIRST_HASH = 7     -- KEYS[7] and up are hashes: the bodies of records that never expire

-- The Redis hash that holds a record's body.
local function hash_of(key)
  local key_hash = tonumber(string.sub(redis.sha1hex(key), 1, 4), 16)
  return KEYS[FIRST_HASH + key_hash % (#KEYS - FIRST_HASH + 1)]
end

-- False for a record that is deleted, expired or unknown.
local function body_of(key)
  return redis.call('HGET', hash_of(key), key) or redis.call('HGET', scratch, key)
end

-- 0 for a key that was never written.
local function revision_of(key)
  return tonumber(redis.call('ZSCORE', feed, key)) or 0
end

local head_fields = redis.call('HMGET', head, 'format', 'number', 'token')
if (tonumber(head_fields[1]) or FORMAT) > FORMAT then
  return redis.error_reply('NEWERFORMAT ' .. head_fields[1])
end
local head_number, head_token = tonumber(head_fields[2]) or 0, head_fields[3] or ''
