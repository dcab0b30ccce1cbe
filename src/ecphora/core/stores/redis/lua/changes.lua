-- Reads a page of the change feed, for `Store.changes`. shared.lua defines the keys and helpers.
-- ARGV: the cursor's number and token, the most records to return, and a key prefix to skip.
-- Returns the new cursor's number and token, the flags `more` and `reset` (see `Changes`), and a
-- flat list of each record's key, revision and body.

local MAX_PAGE_BYTES = 8 * 1024 * 1024

local number, token, limit, skip = tonumber(ARGV[1]), ARGV[2], ARGV[3], ARGV[4]

-- Every cursor carries the token of the latest commit at the time, even a cursor in mid-feed. That
-- is because a page leaves out record versions that later commits overwrote. If a failover loses
-- those commits, the reader has missed versions that are current again, and must start over.
local reset = number > 0 and (number > head_number or not redis.call('ZSCORE', commits, token))
if reset then
  number = 0
end

local entries = redis.call(
  'ZRANGE', feed, number + 1, '+inf', 'BYSCORE', 'LIMIT', 0, limit, 'WITHSCORES')
local page, length, bytes = {}, 0, 0
for index = 1, #entries, 2 do
  local key = entries[index]
  number = tonumber(entries[index + 1])
  if skip == '' or string.sub(key, 1, #skip) ~= skip then
    local body = body_of(key)
    page[length + 1], page[length + 2], page[length + 3] = key, number, body
    length = length + 3
    bytes = bytes + #(body or '')
    if bytes > MAX_PAGE_BYTES then
      break
    end
  end
end

local more = #entries > 0 and number < head_number
return {more and number or head_number, head_token, more and 1 or 0, reset and 1 or 0, page}
