-- The start of every script. Each is given all the keys of one brain, in this order.

local head = KEYS[1]     -- hash: format, and the number and token of the latest commit
local events = KEYS[2]   -- stream, and a channel of the same name: the keys that commits changed
local feed = KEYS[3]     -- sorted set: every record's key, by revision
local commits = KEYS[4]  -- sorted set: the tokens of recent commits, by time
local scratch = KEYS[5]  -- hash with a time to live: the bodies of records that expire
-- KEYS[6] is never written. A cluster holds back a script that names a missing key while its slot
-- is migrating, so no script meets a brain that is half on another node.
local FIRST_HASH = 7     -- hashes: the bodies of all other records

local function hash_of(key)
  local spread = tonumber(string.sub(redis.sha1hex(key), 1, 4), 16)
  return KEYS[FIRST_HASH + spread % (#KEYS - FIRST_HASH + 1)]
end

-- False for a record that is deleted, expired or unknown.
local function body_of(key)
  return redis.call('HGET', hash_of(key), key) or redis.call('HGET', scratch, key)
end

local function revision_of(key)
  return tonumber(redis.call('ZSCORE', feed, key)) or 0
end

local state = redis.call('HMGET', head, 'format', 'number', 'token')
if (tonumber(state[1]) or FORMAT) > FORMAT then
  return redis.error_reply('NEWERFORMAT ' .. state[1])
end
local head_number, head_token = tonumber(state[2]) or 0, state[3] or ''
