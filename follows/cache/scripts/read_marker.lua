-- Returns Redis's time in milliseconds, then the marker's epoch, position, stamp, pass and start.

-- Changes nothing, but fails on a Redis that is full or read-only. The other scripts would not
-- notice a full one: once a script has deleted something, Redis lets it write past `maxmemory`.
redis.call('SET', prefix .. 'absent', '', 'XX')

local found = redis.call('HMGET', marker, 'epoch', 'position', 'stamp', 'pass', 'began')
return {now_ms(), unpack(found)}
