-- ARGV: the pass last seen, then the new pass, epoch, position, stamp and start time,
-- then pairs of user id and SQL version. Returns 0 if the marker has changed since it was read.
local seen, pass, epoch, position, stamp, began = unpack(ARGV, 1, 6)
if (redis.call('HGET', marker, 'pass') or '') ~= seen then
  return 0
end

for i = 7, #ARGV, 2 do
  local cached, own_epoch = before_a_change(ARGV[i], epoch)
  if not cached or cached < tonumber(ARGV[i + 1]) then
    drop(ARGV[i], epoch, own_epoch)
  end
end

redis.call('HSET', marker, 'pass', pass, 'epoch', epoch, 'position', position, 'stamp', stamp, 'began', began)
redis.call('PEXPIRE', marker, KEPT_MS)
return 1
