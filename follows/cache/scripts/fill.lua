-- ARGV: permit token, JSON list of {id, version, profile, and for a list: side, whole, scored, details}.
-- Stores what was read from SQL, unless a write or a repair has cancelled the permit meanwhile.
local token = ARGV[1]

for _, fill in ipairs(cjson.decode(ARGV[2])) do
  local key = user_key(fill.id)
  local found = redis.call('HMGET', key, 'permit', 'epoch', 'version')
  if found[1] == token then
    if found[3] ~= fill.version then
      -- Sets stored at another version would disagree with these counts.
      redis.call('UNLINK', key)
    end
    redis.call('HSET', key, 'epoch', found[2], 'version', fill.version)
    redis.call('SET', card_key(found[2], fill.id), fill.profile, 'PX', KEPT_MS)
    redis.call('PEXPIRE', key, KEPT_MS)
    redis.call('HDEL', key, 'permit')

    if fill.side then
      local set = set_key(fill.side, fill.id)
      redis.call('UNLINK', set)
      if #fill.scored > 0 then
        redis.call('ZADD', set, unpack(fill.scored))
        redis.call('PEXPIRE', set, KEPT_MS)
        redis.call('HSET', key, unpack(fill.details))
      end
      redis.call('HSET', key, fill.side .. '.size', #fill.scored / 2, fill.side .. '.whole', fill.whole)
    end
  end
end
