-- Stands before every script. KEYS[1] is the marker; its hash tag puts all these keys in one slot.
-- User ids stay strings throughout: a Lua number cannot hold 64 bits.
local marker = KEYS[1]
local prefix = marker:sub(1, -1 - #'marker')

local BELIEVED_MS = 1500
local PERMIT_MS = 2000
local KEPT_MS = 6 * 3600 * 1000

local function now_ms()
  local time = redis.pcall('TIME')
  if time.err then
    -- Redis does not say which command it refused, and this one is in neither @read nor @write.
    error({err = 'ERR Follows needs the command TIME, which was refused: ' .. time.err})
  end
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function user_key(id)
  return prefix .. 'user:' .. id
end

local function set_key(side, id)
  return prefix .. side .. ':' .. id
end

-- The epoch, if the worker has checked this Redis against SQL recently enough. Otherwise nil.
local function believed_epoch()
  local found = redis.call('HMGET', marker, 'epoch', 'began')
  local age = found[1] and now_ms() - found[2]
  if age and age >= 0 and age < BELIEVED_MS then
    return found[1]
  end
end

-- The field that holds a user. With the epoch in its name, one look-up finds a row of a list.
local function card_field(epoch)
  return 'card:' .. epoch
end

local function cached_profile(id, epoch)
  return redis.call('HGET', user_key(id), card_field(epoch))
end

-- Whether the set is there as it was stored, and whether it holds the whole list.
local function set_state(side, id)
  local found = redis.call('HMGET', user_key(id), side .. '.size', side .. '.whole')
  local intact = found[1] and redis.call('ZCARD', set_key(side, id)) == tonumber(found[1])
  return intact, intact and found[2] == '1', tonumber(found[1])
end

-- Gives the caller the right to fill this user's entry, unless someone else has it.
local function take_permit(id, epoch, token)
  local key, now = user_key(id), now_ms()
  local found = redis.call('HMGET', key, 'epoch', 'permit', 'permit_ends')
  if found[1] ~= epoch then
    redis.call('UNLINK', key)
  elseif found[2] and tonumber(found[3]) > now then
    return false
  end
  redis.call('HSET', key, 'epoch', epoch, 'permit', token, 'permit_ends', now + PERMIT_MS)
  if redis.call('PTTL', key) < PERMIT_MS then
    redis.call('PEXPIRE', key, PERMIT_MS)
  end
  return true
end

