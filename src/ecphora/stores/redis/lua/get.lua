-- ARGV: keys of records. Returns the revision and body of each.

local found = {}
for index, key in ipairs(ARGV) do
  found[2 * index - 1] = revision_of(key)
  found[2 * index] = body_of(key)
end
return found
