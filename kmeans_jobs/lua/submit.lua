-- Turn a staged input that is whole into a queued job. ARGV[2...] is the record.
if read(args.id) then
  return { 'accepted', whole_record(args.id) }
end
local record = key('job', args.id)
local refused = refusal()
  or redis.call('HLEN', record .. ':input') ~= args.fields and { 'incomplete' }
if refused then
  forget(args.id)
  return refused
end
redis.call('HSET', record, 'owner', args.owner, 'status', 'queued', 'order', now_us,
  'created_at', now, 'attempts', 0, unpack(ARGV, 2))
if args.idempotency then
  redis.call('SET', key('idempotency', args.idempotency), args.id)
  redis.call('HSET', record, 'idempotency', args.idempotency, 'fingerprint', args.fingerprint)
end
charge(args.id, args.owner, args.bytes)
redis.call('PERSIST', record .. ':input')
redis.call('ZREM', key('expiry'), args.id)
redis.call('ZADD', key('index', args.owner, 'all'), now_us, args.id)
enqueue(read(args.id))
count('submitted')
return { 'accepted', whole_record(args.id) }
