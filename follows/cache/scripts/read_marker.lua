-- Returns Redis's time in milliseconds, then the marker's epoch, position, stamp and pass.
return {now_ms(), unpack(redis.call('HMGET', marker, 'epoch', 'position', 'stamp', 'pass'))}
