-- Sends the requests of the file named as the argument, round and round. A zero byte ends each.
-- wrk asks for one request to look at, and does not send it.
local requests, sent = {}, -1

function init(args)
  for text in io.open(args[1], "rb"):read("*a"):gmatch("([^%z]+)%z") do
    requests[#requests + 1] = text
  end
end

function request()
  sent = sent + 1
  return requests[(sent - 1) % #requests + 1]
end

function done(summary)
  local errors = summary.errors
  print(summary.requests, summary.duration,
    errors.status + errors.connect + errors.read + errors.write + errors.timeout)
end
