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

-- A user's profile is a key of its own, with the epoch in its name, so that one MGET reads a page.
-- Readers do not look at its version, so it must go whenever the user's hash cannot vouch for it.
local function card_key(epoch, id)
  return prefix .. 'card:' .. epoch .. ':' .. id
end

local function cached_profile(id, epoch)
  return redis.call('GET', card_key(epoch, id))
end

-- Drops all that is known of a user. `own_epoch` is their hash's, which may be an earlier one.
local function drop(id, epoch, own_epoch)
  redis.call('UNLINK', user_key(id), card_key(epoch or '', id), card_key(own_epoch or '', id))
end

-- Cancels any permit to fill the user's entry. Returns its version if that is known, and its epoch.
local function before_a_change(id, epoch)
  local found = redis.call('HMGET', user_key(id), 'version', 'epoch', 'permit')
  if found[3] then
    redis.call('HDEL', user_key(id), 'permit')
  end
  return found[2] == epoch and tonumber(found[1]) or nil, found[2]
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
    drop(id, epoch, found[1])
  elseif found[2] and tonumber(found[3]) > now then
    return false
  end
  redis.call('HSET', key, 'epoch', epoch, 'permit', token, 'permit_ends', now + PERMIT_MS)
  if redis.call('PTTL', key) < PERMIT_MS then
    redis.call('PEXPIRE', key, PERMIT_MS)
  end
  return true
end

