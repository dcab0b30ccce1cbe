-- A page of the feed. ARGV: the cursor's number and token, a limit, and a prefix to skip.
-- Returns the new cursor's number and token, more, reset, and each record's key, revision and body.

local PAGE_BYTES = 8 * 1024 * 1024

local number, token, limit, skip = tonumber(ARGV[1]), ARGV[2], ARGV[3], ARGV[4]

-- A page leaves out versions that later commits replaced, so even a cursor in mid-feed depends on
-- the latest commit, and carries its token. A failover that lost that commit resets the reader.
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
    if bytes > PAGE_BYTES then
      break
    end
  end
end

local more = #entries > 0 and number < head_number
return {more and number or head_number, head_token, more and 1 or 0, reset and 1 or 0, page}
