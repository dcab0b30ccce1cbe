-- Applies a batch. ARGV: whether the brain has been listed, the commit's token, the count of
-- expectations, a key and revision for each, then a key, fate and body for each change.
-- A fate is 'keep', 'delete' or milliseconds to live. Returns 'done', 'stale' or 'unlisted'.
--
-- A script that fails is not rolled back, so all that could fail is checked before the first write.

local COMMITS_KEPT = 10000  -- a reader that is further behind than this rebuilds
local RETRY_SECONDS = 600   -- no commit is forgotten while it could still be retried
local EVENTS_KEPT = 200
local KEYS_IN_EVENT = 20

local listed, token = ARGV[1] == '1', ARGV[2]
local first_change = 4 + 2 * tonumber(ARGV[3])
local now = tonumber(redis.call('TIME')[1])

if redis.call('ZSCORE', commits, token) then
  -- A retry of a commit that was applied. WAIT covers it only if this connection writes too.
  redis.call('HINCRBY', head, 'retries', 1)
  return 'done'
end

for index = 4, first_change - 1, 2 do
  local key, expected = ARGV[index], tonumber(ARGV[index + 1])
  -- Expiry is not in the feed, so an expired record answers both to its revision and to 0.
  if revision_of(key) ~= expected and (expected ~= 0 or body_of(key)) then
    return 'stale'
  end
end
if first_change > #ARGV then
  return 'done'
end
if head_number == 0 and not listed then
  return 'unlisted'
end

-- Reading a key raises if it is of the wrong type.
local hashes = {}
for index = first_change, #ARGV, 3 do
  hashes[index] = hash_of(ARGV[index])
  redis.call('HLEN', hashes[index])
end
redis.call('HLEN', scratch)
redis.call('ZCARD', feed)
local forgettable = math.min(
  redis.call('ZCARD', commits) - COMMITS_KEPT,
  redis.call('ZCOUNT', commits, '-inf', now - RETRY_SECONDS))
local needed = {
  {'HSET', head, '', ''}, {'HDEL', head, ''}, {'ZADD', feed, '0', ''},
  {'ZREMRANGEBYRANK', commits, '0', '0'}, {'PTTL', scratch}, {'PEXPIRE', scratch, '1'},
}
for _, command in ipairs(needed) do
  if not redis.acl_check_cmd(unpack(command)) then
    return redis.error_reply('NOPERM this user may not run ' .. command[1])
  end
end

local number, named = head_number, {}
for index = first_change, #ARGV, 3 do
  local key, fate, body = ARGV[index], ARGV[index + 1], ARGV[index + 2]
  number = number + 1
  if redis.call('ZADD', feed, number, key) == 0 then
    redis.call('HDEL', hashes[index], key)
    redis.call('HDEL', scratch, key)
  end
  if fate == 'keep' then
    redis.call('HSET', hashes[index], key, body)
  elseif fate ~= 'delete' then
    redis.call('HSET', scratch, key, body)
    if redis.call('PTTL', scratch) < tonumber(fate) then
      redis.call('PEXPIRE', scratch, fate)
    end
  end
  if #named < KEYS_IN_EVENT then
    named[#named + 1] = key
  end
end

redis.call('HSET', head, 'format', FORMAT, 'number', number, 'token', token)
redis.call('ZADD', commits, now, token)
if forgettable > 0 then
  redis.call('ZREMRANGEBYRANK', commits, 0, forgettable - 1)
end

-- Events only wake readers, who then read the feed: a failure here loses nothing. They carry keys
-- and never bodies, because what is deleted from a stream can outlive a rewrite of the log.
local summary = table.concat(named, ' ')
redis.pcall('XADD', events, 'MAXLEN', '~', EVENTS_KEPT, string.format('%d-0', number),
  'count', number - head_number, 'keys', summary)
redis.pcall('SPUBLISH', events, summary)
return 'done'
