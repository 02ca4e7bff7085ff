-- ARGV: the most a set holds, JSON list of {id, version, and for a simple change: profile, edits}.
-- Safe to repeat, and to receive late or out of order: the version decides.
-- Returns whether there is a marker.
local capacity = tonumber(ARGV[1])

local function apply(id, edit)
  local key, set, side = user_key(id), set_key(edit.side, id), edit.side
  local field = side .. ':' .. edit.member
  if edit.action == 'forget' or not set_state(side, id) then
    redis.call('HDEL', key, side .. '.size')
    return
  end

  if edit.action == 'add' then
    redis.call('ZADD', set, edit.score, edit.member)
    redis.call('PEXPIRE', set, KEPT_MS)
    redis.call('HSET', key, field, edit.detail)
    if redis.call('ZCARD', set) > capacity then
      redis.call('HDEL', key, side .. ':' .. redis.call('ZPOPMIN', set)[1])
      redis.call('HSET', key, side .. '.whole', '0')
    end
  elseif edit.action == 'remove' then
    redis.call('ZREM', set, edit.member)
    redis.call('HDEL', key, field)
  elseif edit.action == 'set_mutual' then
    local detail = redis.call('HGET', key, field)
    if detail then
      redis.call('HSET', key, field, detail:sub(1, -2) .. edit.detail)
    end
  end
  redis.call('HSET', key, side .. '.size', redis.call('ZCARD', set))
end

local epoch = redis.call('HGET', marker, 'epoch')
for _, change in ipairs(cjson.decode(ARGV[2])) do
  local key, version = user_key(change.id), tonumber(change.version)
  local cached, own_epoch = before_a_change(change.id, epoch)

  if cached == version - 1 and change.profile then
    -- Without its profile the entry is unknown, as it must stay if a command below fails.
    redis.call('UNLINK', card_key(epoch, change.id))
    redis.call('HDEL', key, 'version')
    for _, edit in ipairs(change.edits or {}) do
      apply(change.id, edit)
    end
    redis.call('HSET', key, 'version', change.version)
    redis.call('SET', card_key(epoch, change.id), change.profile, 'PX', KEPT_MS)
  elseif not cached or cached < version then
    drop(change.id, epoch, own_epoch)
  end
end
return epoch and 1 or 0
