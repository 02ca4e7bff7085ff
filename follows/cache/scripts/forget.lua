-- ARGV: user ids whose entries to drop. With none, drops the marker, and so everything.
local epoch = redis.call('HGET', marker, 'epoch')
for _, id in ipairs(ARGV) do
  drop(id, epoch, redis.call('HGET', user_key(id), 'epoch'))
end
if #ARGV == 0 then
  redis.call('DEL', marker)
end
