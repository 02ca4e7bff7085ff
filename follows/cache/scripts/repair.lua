-- ARGV: the pass last seen, then the new pass, epoch, position, stamp and start time,
-- then pairs of user id and SQL version. Returns 0 if the marker has changed since it was read.
local seen, pass, epoch, position, stamp, began = unpack(ARGV, 1, 6)
if (redis.call('HGET', marker, 'pass') or '') ~= seen then
  return 0
end

for i = 7, #ARGV, 2 do
  local key = user_key(ARGV[i])
  redis.call('HDEL', key, 'lease')
  local cached = tonumber(redis.call('HGET', key, 'version'))
  if cached and cached < tonumber(ARGV[i + 1]) then
    redis.call('UNLINK', key)
  end
end

redis.call('HSET', marker, 'pass', pass, 'epoch', epoch, 'position', position, 'stamp', stamp, 'began', began)
redis.call('PEXPIRE', marker, KEPT_MS)
return 1
