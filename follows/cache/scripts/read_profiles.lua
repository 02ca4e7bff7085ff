-- ARGV: permit token, then user ids.
-- Returns a JSON array with, for each id, its profile, or whether the caller may fill it.
local epoch = believed_epoch()
if not epoch then
  return nil
end

local answers = {}
for i = 2, #ARGV do
  answers[i - 1] = cached_profile(ARGV[i], epoch) or tostring(take_permit(ARGV[i], epoch, ARGV[1]))
end
return '[' .. table.concat(answers, ',') .. ']'
