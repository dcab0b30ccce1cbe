-- Reads records, for `Store.get`. shared.lua defines `feed` and `body_of`.
-- ARGV: the keys of the records. Returns a flat list of the revision and body of each.

local KEYS_PER_CALL = 1000  -- Lua's `unpack` fails on very long lists

local reply = {}
for first = 1, #ARGV, KEYS_PER_CALL do
  local last = math.min(first + KEYS_PER_CALL - 1, #ARGV)
  for offset, revision in ipairs(redis.call('ZMSCORE', feed, unpack(ARGV, first, last))) do
    local index = first + offset - 1
    reply[2 * index - 1] = revision and tonumber(revision)
    reply[2 * index] = revision and body_of(ARGV[index])
  end
end
return reply
