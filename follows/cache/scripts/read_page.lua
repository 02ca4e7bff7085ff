-- ARGV: permit token, user id, side, cursor or '', offset, entries wanted, 'oldest' or 'newest'.
-- Returns JSON [profile, entries], 1 if the caller may fill the list, or nil to read SQL.
-- A card that is not cached here comes back as its id alone.
local token, id, side, cursor, offset, wanted, order = unpack(ARGV)
local REFILL_BELOW = 500

local epoch = believed_epoch()
if not epoch then
  return nil
end

local profile = cached_profile(id, epoch)
local intact, whole, size = set_state(side, id)
if not (profile and intact) or (not whole and size < REFILL_BELOW) then
  return take_permit(id, epoch, token) and 1
end

local command, from, to = 'ZREVRANGEBYSCORE', '+inf', '-inf'
if order == 'oldest' then
  if not whole then
    return nil
  end
  command, from, to = 'ZRANGEBYSCORE', '-inf', '+inf'
end
if cursor ~= '' then
  from = '(' .. cursor
end
local found = redis.call(command, set_key(side, id), from, to, 'WITHSCORES', 'LIMIT', offset, wanted)
if not whole and #found < 2 * wanted then
  return nil
end

local call, users, card, in_list = redis.call, user_key(''), card_field(epoch), side .. ':'
local fields = {}
for i = 1, #found / 2 do
  fields[i] = in_list .. found[2 * i - 1]
end
local details = #fields > 0 and call('HMGET', users .. id, unpack(fields)) or {}

local entries = {}
for i = 1, #fields do
  local member, score = found[2 * i - 1], found[2 * i]
  local user = call('HGET', users .. member, card) or '[' .. member .. ']'
  entries[i] = '[' .. score .. ',' .. details[i] .. ',' .. user .. ']'
end
return '[' .. profile .. ',[' .. table.concat(entries, ',') .. ']]'
