-- ARGV: user ids. Returns what readers would believe of each, changing nothing:
-- false, or {profile, {side, whole, {{member, score, detail}, ...}}, ...}.
local epoch = believed_epoch()

local function inspect(id)
  local profile = epoch and cached_profile(id, epoch)
  if not profile then
    return false
  end
  local answer = {profile}
  for _, side in ipairs({'followers', 'following', 'mutuals'}) do
    local intact, whole = set_state(side, id)
    if intact then
      local found, rows = redis.call('ZREVRANGE', set_key(side, id), 0, -1, 'WITHSCORES'), {}
      for i = 1, #found, 2 do
        local detail = redis.call('HGET', user_key(id), side .. ':' .. found[i]) or ''
        rows[#rows + 1] = {found[i], found[i + 1], detail}
      end
      answer[#answer + 1] = {side, whole and 1 or 0, rows}
    end
  end
  return answer
end

local answers = {}
for i, id in ipairs(ARGV) do
  answers[i] = inspect(id)
end
return answers
