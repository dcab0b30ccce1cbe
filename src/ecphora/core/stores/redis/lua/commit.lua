-- Applies a batch of changes, for `Store.write`. shared.lua defines the keys and helpers.
-- ARGV, in order:
--   '1' if the caller has added the brain's name to the list of brains, or else '0'
--   the commit's random token
--   the number of expected revisions, then a key and a revision for each (0: must not exist)
--   a key, an action and a body for each change; the action is 'keep', 'delete', or the
--   milliseconds after which the record may expire
-- Returns 'done'; 'stale' if an expected revision is wrong; or 'unlisted' if the brain is new, and
-- the caller must add its name to the list of brains first.
--
-- A script that fails is not rolled back, so all that could fail is checked before the first write.

local MIN_COMMITS_KEPT = 10000  -- a reader that is more commits behind may have to start over
local RETRY_SECONDS = 600       -- a commit's token is kept this long at least, to recognise a retry
local EVENTS_KEPT = 200
local MAX_KEYS_IN_EVENT = 20

local listed, token = ARGV[1] == '1', ARGV[2]
local first_change = 4 + 2 * tonumber(ARGV[3])
local now = tonumber(redis.call('TIME')[1])

if redis.call('ZSCORE', commits, token) then
  -- This is a retry of a commit that was applied. The caller's WAIT for replicas covers only writes
  -- made on its present connection, so make a small write for it to wait on.
  redis.call('HINCRBY', head, 'retries', 1)
  return 'done'
end

for index = 4, first_change - 1, 2 do
  local key, expected = ARGV[index], tonumber(ARGV[index + 1])
  -- An expired or deleted record keeps its revision in the feed but has no body. The caller may
  -- expect either that revision or 0.
  if revision_of(key) ~= expected and (expected ~= 0 or body_of(key)) then
    return 'stale'
  end
end
if first_change > #ARGV then  -- the batch has no changes
  return 'done'
end
if head_number == 0 and not listed then
  return 'unlisted'
end

-- Read each key that will be written: if a key has the wrong type, the script fails here.
local hashes = {}
for index = first_change, #ARGV, 3 do
  hashes[index] = hash_of(ARGV[index])
  redis.call('HLEN', hashes[index])
end
redis.call('HLEN', scratch)
redis.call('ZCARD', feed)
local old_commit_count = math.min(
  redis.call('ZCARD', commits) - MIN_COMMITS_KEPT,
  redis.call('ZCOUNT', commits, '-inf', now - RETRY_SECONDS))
-- Check that this user may run each write command that is used below.
local required_commands = {
  {'HSET', head, '', ''}, {'HDEL', head, ''}, {'ZADD', feed, '0', ''},
  {'ZREMRANGEBYRANK', commits, '0', '0'}, {'PTTL', scratch}, {'PEXPIRE', scratch, '1'},
}
for _, command in ipairs(required_commands) do
  if not redis.acl_check_cmd(unpack(command)) then
    return redis.error_reply('NOPERM this user may not run ' .. command[1])
  end
end

local number, event_keys = head_number, {}
for index = first_change, #ARGV, 3 do
  local key, action, body = ARGV[index], ARGV[index + 1], ARGV[index + 2]
  number = number + 1
  if redis.call('ZADD', feed, number, key) == 0 then  -- the key existed: remove its old body
    redis.call('HDEL', hashes[index], key)
    redis.call('HDEL', scratch, key)
  end
  if action == 'keep' then
    redis.call('HSET', hashes[index], key, body)
  elseif action ~= 'delete' then
    redis.call('HSET', scratch, key, body)
    if redis.call('PTTL', scratch) < tonumber(action) then
      redis.call('PEXPIRE', scratch, action)
    end
  end
  if #event_keys < MAX_KEYS_IN_EVENT then
    event_keys[#event_keys + 1] = key
  end
end

redis.call('HSET', head, 'format', FORMAT, 'number', number, 'token', token)
redis.call('ZADD', commits, now, token)
if old_commit_count > 0 then
  redis.call('ZREMRANGEBYRANK', commits, 0, old_commit_count - 1)
end

-- An event only wakes readers, who then read the feed, so a failure here is ignored (`pcall`).
-- Events hold keys and never bodies: text that is deleted from a stream can survive a rewrite of
-- the append-only file, so it could not be erased.
local summary = table.concat(event_keys, ' ')
redis.pcall('XADD', events, 'MAXLEN', '~', EVENTS_KEPT, string.format('%d-0', number),
  'count', number - head_number, 'keys', summary)
redis.pcall('SPUBLISH', events, summary)
return 'done'
