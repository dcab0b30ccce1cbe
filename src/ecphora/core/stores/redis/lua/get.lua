-- ARGV: keys of records. Returns the revision and body of each.

local STEP = 1000  -- Lua can unpack only so many values

local found = {}
for first = 1, #ARGV, STEP do
  local last = math.min(first + STEP - 1, #ARGV)
  for offset, revision in ipairs(redis.call('ZMSCORE', feed, unpack(ARGV, first, last))) do
    local index = first + offset - 1
    found[2 * index - 1] = revision and tonumber(revision)
    found[2 * index] = revision and body_of(ARGV[index])
  end
end
return found
