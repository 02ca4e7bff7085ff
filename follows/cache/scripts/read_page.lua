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

local cards_at, details_at, card_keys, detail_fields = card_key(epoch, ''), side .. ':', {}, {}
for i = 1, #found / 2 do
  card_keys[i], detail_fields[i] = cards_at .. found[2 * i - 1], details_at .. found[2 * i - 1]
end
local cards, details = {}, {}
if #found > 0 then
  cards = redis.call('MGET', unpack(card_keys))
  details = redis.call('HMGET', user_key(id), unpack(detail_fields))
end

local entries = {}
for i = 1, #cards do
  local card = cards[i] or '[' .. found[2 * i - 1] .. ']'
  entries[i] = '[' .. found[2 * i] .. ',' .. details[i] .. ',' .. card .. ']'
end
return '[' .. profile .. ',[' .. table.concat(entries, ',') .. ']]'
