-- ARGV: user ids whose entries to drop. With none, drops the marker, and so everything.
for _, id in ipairs(ARGV) do
  redis.call('UNLINK', user_key(id))
end
if #ARGV == 0 then
  redis.call('DEL', marker)
end
