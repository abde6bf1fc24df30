-- Set bytes aside for a large job before its input is written. An unused reservation expires.
local refused = refusal()
if refused then
  return refused
end
charge(args.id, args.owner, args.bytes)
redis.call('ZADD', key('expiry'), now + args.hold, args.id)
