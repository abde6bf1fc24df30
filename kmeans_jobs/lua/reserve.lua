-- Set bytes aside for a job before its input is written. An unused reservation expires.
local refused = refusal()
if refused then
  return refused
end
if args.bytes > args.max_stored_bytes then
  return { 'too_large', args.id }
end
forget_expired()
local stored = tonumber(redis.call('HGET', key('stats'), 'stored_bytes')) or 0
if stored - ledger_entry(args.id) + args.bytes > args.max_stored_bytes then
  return { 'store_full', args.id }
end
charge(args.id, args.owner, args.bytes)
redis.call('ZADD', key('expiry'), now + args.hold, args.id)
return { 'accepted', args.id }
