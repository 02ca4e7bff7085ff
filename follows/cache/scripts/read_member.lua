-- ARGV: permit token, user id, side, the other user's id.
-- Returns JSON [profile, whether the other is in the list, the other's profile or null],
-- 1 if the caller may fill the list, or nil if the answer is not known.
local token, id, side, other = unpack(ARGV)

local epoch = believed_epoch()
if not epoch then
  return nil
end

local profile = cached_profile(id, epoch)
local intact, whole = set_state(side, id)
if not (profile and intact) then
  return take_permit(id, epoch, token) and 1
end

local present = redis.call('ZSCORE', set_key(side, id), other) ~= false
if not (present or whole) then
  return nil
end
return '[' .. profile .. ',' .. tostring(present) .. ',' .. (cached_profile(other, epoch) or 'null') .. ']'
